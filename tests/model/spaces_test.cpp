// The model's counts for shared and local memory, held against Nsight Compute's.
#include <gmock/gmock.h>

#include <map>
#include <sstream>

#include "model/support.hpp"
#include "recording/demangle.hpp"

namespace coalesce::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using enum MemorySpace;

std::optional<Traffic> total_in(const AccessProfile& profile, MemorySpace space) {
  Traffic total;
  for (const Instruction& instruction : profile.instructions[space]) {
    if (!instruction.why_unknown.empty()) return std::nullopt;
    total += instruction.traffic.value();
  }
  return profile.observed[space] ? std::optional(total) : std::nullopt;
}

std::map<std::string, AccessProfile> predicted(const std::string& input, const ModelSettings& settings) {
  std::map<std::string, AccessProfile> profiles;
  for (const auto& kernel : ProgramModel(built_input(input + ".fatbin")).predict_all(settings))
    profiles[split_signature(demangle(kernel.symbol)).function] = kernel.profile.value();
  return profiles;
}

// Returns the counts that the model called unknown.
std::vector<std::string> compare_with_table(const std::string& input,
                                            const std::map<std::string, AccessProfile>& profiles) {
  std::istringstream table(read_file(source_input("../../inputs/" + input + ".tsv")));
  std::vector<std::string> unknown;
  std::string name, rest;
  std::getline(table, rest);
  std::size_t rows = 0;
  for (std::uint64_t wavefronts = 0, ideal = 0, sectors = 0;
       table >> name >> wavefronts >> ideal >> sectors && std::getline(table, rest); ++rows) {
    if (const auto total = total_in(profiles.at(name), shared)) {
      EXPECT_EQ(std::pair(total->wavefronts, total->ideal_wavefronts), std::pair(wavefronts, ideal)) << name;
    } else {
      unknown.push_back(name + " shared");
    }
    if (const auto total = total_in(profiles.at(name), local)) {
      EXPECT_EQ(total->sectors, sectors) << name;
    } else {
      unknown.push_back(name + " local");
    }
  }
  EXPECT_EQ(rows, profiles.size());
  return unknown;
}

TEST(Spaces, CountsBeyondSectorsAreNsightComputesOrUnknown) {
  ModelSettings settings{.blocks = {"256"},
                         .grids = {"32768", "staged_structs:16384", "staged_structs_fixed:16384",
                                   "tree:65536", "tree_fixed:65536"}};
  for (const std::string kernel : {"tile_float", "tile_float_fixed", "tile_double", "tile_double_fixed"}) {
    settings.blocks.push_back(kernel + ":32,8");
    settings.grids.push_back(kernel + ":128,128");
  }
  settings.arguments = {"pick_axis:2=1"};
  const auto profiles = predicted("beyond_sectors", settings);
  EXPECT_THAT(compare_with_table("beyond_sectors", profiles), ElementsAre("table_argument local"));
  EXPECT_THAT(profiles.at("table_argument").instructions[local],
              Contains(Field(&Instruction::copied_parameter, 2U)));
  EXPECT_THAT(profiles.at("pick_axis").instructions[local],
              Contains(Field(&Instruction::local_use, LocalUse::computed)));
}

TEST(Spaces, CountsOfFurtherCasesAreNsightComputesOrUnknown) {
  ModelSettings settings{.blocks = {"256"},
                         .grids = {"16384", "spilled:4096", "spilled_fixed:4096", "histogram_fixed:512"}};
  settings.arguments = {"dynamic_slices:2=8", "dynamic_slices_fixed:2=8"};
  EXPECT_THAT(compare_with_table("space_cases", predicted("space_cases", settings)),
              ::testing::IsSubsetOf({"fragments shared", "fragments_fixed shared", "atomic_columns shared",
                                     "atomic_columns_fixed shared", "shared_total shared",
                                     "shared_total_fixed shared", "histogram_fixed shared", "spilled local",
                                     "passed_on local"}));
}

TEST(Spaces, ALongLoopOverSharedMemoryCostsNoGlobalFigure) {
  const AccessProfile profile = profile_of(kernel_around(R"(
    mov.u32 %r1, 0; mov.u32 %r2, tile; mad.lo.s32 %r2, %t, 8, %r2;
    again: st.shared.u32 [%r2], 0; add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 100000; @%p1 bra again;
    STORE(%i))",
                                                         ".shared .align 4 .b8 tile[256];"),
                                           {.step_limit = 10000});
  EXPECT_EQ(profile.why_incomplete, "");
  EXPECT_EQ(efficiency_of(total_of(profile, AccessKind::store)), 100);
  EXPECT_THAT(profile.instructions[shared].back().why_unknown, HasSubstr("step limit"));
  EXPECT_FALSE(profile.observed[local]) << "PTX alone does not show spills";
}

TEST(Spaces, AGenericAccessCountsWhereItLands) {
  const AccessProfile profile = profile_of(kernel_around(R"(
    mov.u64 %rd1, tile; cvta.shared.u64 %rd1, %rd1; mad.wide.u32 %rd1, %t, 16, %rd1; st.u32 [%rd1], 0;
    mad.wide.u32 %rd2, %t, 4, %base; st.u32 [%rd2], 0;)",
                                                         ".shared .align 4 .b8 tile[512];"));
  EXPECT_EQ(total_of(profile, AccessKind::store), (Traffic{1, 4, 128, 4}));
  EXPECT_EQ(total_in(profile, shared),
            (Traffic{.requests = 1, .bytes = 128, .wavefronts = 4, .ideal_wavefronts = 1}));
}

}  // namespace
}  // namespace coalesce::testing
