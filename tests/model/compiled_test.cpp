// The model on what nvcc really emits.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "model/support.hpp"
#include "recording/demangle.hpp"
#include "recording/input_error.hpp"

namespace coalesce::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::map<std::string, AccessProfile> profiles_of(const std::string& input,
                                                 const ModelSettings& settings = {}) {
  std::map<std::string, AccessProfile> profiles;
  for (const auto& kernel : ProgramModel(built_input(input), parse_gpu(settings.gpu)).predict_all(settings)) {
    profiles[split_signature(demangle(kernel.symbol)).function] = kernel.profile.value();
  }
  return profiles;
}

// Returns the accesses that got no figure.
std::vector<std::string> compare_with_patterns(const ModelSettings& settings) {
  const auto profiles = profiles_of("patterns", settings);
  std::istringstream table(read_file(source_input("../../inputs/patterns.tsv")));
  std::vector<std::string> unanswered;
  std::string name, cause;
  std::getline(table, name);
  std::array<std::string, 2> efficiency;
  std::array<std::uint64_t, 2> sectors{};
  std::size_t rows = 0;
  for (; table >> name >> efficiency[0] >> efficiency[1] >> sectors[0] >> sectors[1] >> cause; ++rows) {
    for (const auto kind : {AccessKind::load, AccessKind::store}) {
      const auto column = static_cast<std::size_t>(kind);
      const auto total = total_of(profiles.at(name), kind);
      if (!total) {
        unanswered.push_back(name + (kind == AccessKind::load ? " load" : " store"));
        continue;
      }
      const double expected = efficiency[column] == "-" ? -1 : std::stod(efficiency[column]);
      EXPECT_NEAR(efficiency_of(total).value_or(-1), expected, 0.01) << name;
      EXPECT_TRUE(settings.grids.empty() || total->sectors == sectors[column])
          << name << ": " << total->sectors;
    }
  }
  EXPECT_EQ(rows, 16U);
  return unanswered;
}

TEST(Patterns, MatchNsightComputeGivenOnlyTheBlock) {
  EXPECT_THAT(compare_with_patterns({.blocks = {"256"}}), ElementsAre("transpose store", "gather load"));
}

TEST(Patterns, MatchItsSectorsGivenTheLaunch) {
  EXPECT_THAT(
      compare_with_patterns({.blocks = {"256"}, .grids = {"4096"}, .arguments = {"transpose:2=1024"}}),
      ElementsAre("gather load"));
}

TEST(Patterns, NameTheUsersLineThroughAnInlinedHeader) {
  const auto source = profiles_of("patterns").at("histogram").global().at(1).source;
  ASSERT_GE(source.size(), 2U);
  EXPECT_THAT(source.back().file, ::testing::EndsWith("patterns.cu"));
  EXPECT_EQ(source.back().line, 30U);
}

// 0 stands for an access with no figure.
std::vector<unsigned> widths_of(const AccessProfile& profile, AccessKind kind) {
  std::vector<unsigned> widths;
  for (const Instruction& instruction : profile.global()) {
    if (instruction.kind == kind) widths.push_back(instruction.traffic ? instruction.width : 0);
  }
  return widths;
}

TEST(Widths, FollowTheMachineCode) {
  const auto profiles = profiles_of("widths.fatbin", {.gpu = "sm_90"});
  EXPECT_THAT(widths_of(profiles.at("x_and_z"), AccessKind::load), ElementsAre(4, 4));
  EXPECT_EQ(efficiency_of(total_of(profiles.at("x_and_z"), AccessKind::load)), 25);
  EXPECT_THAT(widths_of(profiles.at("x_and_y"), AccessKind::load), ElementsAre(8));
  EXPECT_THAT(widths_of(profiles.at("three_of_four"), AccessKind::load), ElementsAre(16));
  EXPECT_THAT(widths_of(profiles.at("low_half"), AccessKind::load), ElementsAre(4));
  EXPECT_THAT(widths_of(profiles.at("read_twice"), AccessKind::load), ElementsAre(4));
  EXPECT_THAT(widths_of(profiles.at("padded"), AccessKind::store), ElementsAre(8, 8));
  EXPECT_THAT(widths_of(profiles.at("mixed"), AccessKind::store), ElementsAre(8, 4, 4));
}

TEST(Widths, ThatPtxasMayChangeAreUnknownWithoutMachineCode) {
  const auto profiles = profiles_of("widths.ptx");
  EXPECT_THAT(profiles.at("x_and_z").global().at(0).why_unknown, HasSubstr("ptxas may change"));
  EXPECT_THAT(widths_of(profiles.at("x_and_z"), AccessKind::store), ElementsAre(4));
  EXPECT_THAT(widths_of(profiles.at("padded"), AccessKind::store), ElementsAre(8, 0, 0));
  EXPECT_THAT(widths_of(profiles.at("wide"), AccessKind::load), ElementsAre(16, 16));
}

TEST(Loops, AsNvccUnrollsThemNeedNoArguments) {
  const auto profiles = profiles_of("loops.fatbin");
  EXPECT_EQ(profiles.size(), 6U);
  for (const auto& [name, profile] : profiles) {
    EXPECT_EQ(efficiency_of(total_of(profile, AccessKind::load)), 50) << name;
    EXPECT_EQ(efficiency_of(total_of(profile, AccessKind::store)), 100) << name;
    EXPECT_EQ(profile.why_incomplete, "") << name;
  }
}

TEST(Builds, OfEveryContainerAreRead) {
  for (const char* input :
       {"none.fatbin", "speed.fatbin", "size.fatbin", "sm_80.o", "tiny.a", "compute_80.fatbin"}) {
    EXPECT_EQ(efficiency_of(total_of(profiles_of(input).at("fill"), AccessKind::store)), 100) << input;
  }
}

TEST(Builds, WithRelocatableCodeAreFollowedAcrossFiles) {
  for (const char* input : {"rdc.so", "rdc_debug.so"}) {
    const AccessProfile profile = profiles_of(input).at("caller");
    EXPECT_EQ(efficiency_of(total_of(profile, AccessKind::store)), 50) << input;
    EXPECT_EQ(profile.why_incomplete, "") << input;
    EXPECT_EQ(profile.debug_build, input == std::string("rdc_debug.so"));
  }
}

TEST(Builds, WithoutSuitablePtxGetTheFlagToAdd) {
  const auto refusal = [](const char* cause, const char* flag) {
    return ThrowsMessage<InputError>(::testing::AllOf(HasSubstr(cause), HasSubstr(flag)));
  };
  EXPECT_THAT([] { profiles_of("sm_90a.fatbin"); },
              refusal("no PTX", "-gencode arch=compute_90a,code=compute_90a"));
  EXPECT_THAT([] { profiles_of("lto.o"); }, refusal("-dlto", "-gencode arch=compute_80,code=compute_80"));
  EXPECT_THAT([] { profiles_of("sm_80.o", {.gpu = "sm_75"}); },
              refusal("is for compute_80", "code=compute_75"));
  EXPECT_THAT([] { ProgramModel("/proc/self/exe"); }, refusal("no CUDA device code", "library"));
}

}  // namespace
}  // namespace coalesce::testing
