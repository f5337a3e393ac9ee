#include <fstream>
#include <regex>

#include "binary/code_blocks.hpp"
#include "binary/code_traits.hpp"
#include "binary/host_debug_info.hpp"
#include "binary/kernel_code.hpp"
#include "binary/line_table.hpp"
#include "binary/machine_word.hpp"
#include "binary/scout_image.hpp"
#include "profiler/profiled_run.hpp"
#include "recording/input_error.hpp"

namespace profiler_test {
namespace {

using namespace coalesce;

class MachineCode : public testing::Test {
 protected:
  // Empty if this toolkit does not know the architecture.
  std::string compile(const std::string& options) {
    const auto outcome = test_support::run(
        test_support::shell_word(NVCC) + " -cubin " + options + " " +
        test_support::shell_word(TESTS_DIR "/profiler/inputs/machine_code.cu") + " -o " + file);
    return outcome.status == 0 ? test_support::read_file(file) : "";
  }

  test_support::Scratch scratch;
  std::string file = scratch / "code.cubin";
};

// A kernel's name begins with what it should be found to do.
TEST_F(MachineCode, WaitsAndUnseenEffectsAreFoundOnEachArchitecture) {
  for (const unsigned architecture : {75, 80, 90, 100, 120}) {
    const std::string image = compile("-DWITH_LIBCUDACXX -arch=sm_" + std::to_string(architecture));
    if (image.empty() && architecture >= 100) continue;
    const Cubin cubin(image);
    EXPECT_EQ(cubin.architecture().number, architecture);
    const ModuleTraits module = scan_code(cubin);
    for (const auto& [name, code] : module.kernels) {
      SCOPED_TRACE(std::string(name) + " on " + std::to_string(architecture));
      EXPECT_FALSE(code.debug_build);
      EXPECT_EQ(code.has_unseen_effects, name.starts_with("unseen_"));
      if (code.has_unseen_effects) continue;
      EXPECT_EQ(code.may_poll, name.starts_with("polls_"));
      EXPECT_EQ(code.may_wait, code.may_poll || name.starts_with("swaps_"));
    }
    EXPECT_EQ(module.kernels.size(), 14);
    EXPECT_TRUE(module.has_unlisted_memory);
  }
}

TEST_F(MachineCode, AScoutsCopyCallsTheStandInsAndHasNoUnseenEffectOnEachArchitecture) {
  constexpr StandIns stand_ins{0x7f12'3456'7100, 0x7f12'3456'7280, 0x7f12'3456'7300};
  for (const std::string options :
       {"-arch=sm_75 -rdc=true", "-arch=sm_90 -rdc=true", "-arch=sm_80", "-arch=sm_120"}) {
    SCOPED_TRACE(options);
    const std::string image = compile("-DFOR_SCOUTS " + options);
    if (image.empty() && options == "-arch=sm_120") continue;
    const Cubin cubin(image);
    const std::string edited = scout_image(image, stand_ins);
    const Cubin copy(edited);
    for (const auto& [name, traits] : scan_code(cubin).kernels) {
      const KernelCode code = read_kernel_code(cubin, function_links(cubin), name);
      EXPECT_EQ(code.needs_copy, name.starts_with("unseen_")) << name;
      EXPECT_EQ(code.obstacle, "") << name;
      EXPECT_EQ(code.can_be_stopped(), name != "some_threads") << name;
      EXPECT_EQ(code.loops_over_shared, name == "shared_turns") << name;
      EXPECT_TRUE(code.has_unseen_loops || name != "in_registers");
      EXPECT_FALSE(code.has_unseen_loops && name == "none_sum");
      EXPECT_FALSE(read_kernel_code(copy, function_links(copy), name).needs_copy) << name;
    }
    const auto is_exit = [](const MachineWord& word) {
      return word.low == plain_exit.low && static_cast<unsigned>(word.high ^ plain_exit.high) == 0;
    };
    EXPECT_EQ(
        std::ranges::count_if(records_in<MachineWord>(cubin.section(".text.none_inlined_again")), is_exit),
        1);
    if (options.ends_with("-rdc=true")) {
      std::ofstream(file) << edited;
      EXPECT_THAT(test_support::run(test_support::shell_word(NVDISASM) + " -c " + file).out,
                  testing::HasSubstr("CALL.ABS.NOINC 0x7f1234567280"));
    } else {
      EXPECT_EQ(
          std::ranges::count(records_in<std::uint64_t>(copy.section(".nv.constant4")), stand_ins.allocate),
          1);
    }
  }
}

TEST_F(MachineCode, FastMathAndTheEndsOfBlocksAreFoundOnEachArchitecture) {
  for (const std::string options : {"75", "90 --use_fast_math", "90", "120 --use_fast_math"}) {
    SCOPED_TRACE(options);
    const std::string image = compile("-DFOR_BLOCKS -lineinfo -arch=sm_" + options);
    if (image.empty() && options.starts_with("120")) continue;
    const Cubin cubin(image);
    EXPECT_EQ(read_kernel_code(cubin, {}, "powers").has_fast_math, options.ends_with("math"));
    const std::vector<CodeBlock> blocks = code_blocks_of(cubin, "powers", LineTable(cubin));
    std::uint32_t doubles = 0, specials = 0, loops = 0;
    for (const CodeBlock& block : blocks) {
      if (block.end == BlockEnd::jump || block.end == BlockEnd::call) {
        EXPECT_THAT(blocks, testing::Contains(testing::Field(&CodeBlock::offset, block.target)));
      }
      loops += block.end == BlockEnd::jump && block.is_conditional && block.target <= block.offset ? 1 : 0;
      for (const LineCode& line : block.lines) {
        doubles += line.doubles;
        specials += line.specials;
      }
    }
    // Fast math adds a comparison, to flush the double that becomes a float.
    EXPECT_EQ(std::tuple(loops, doubles, specials), std::tuple(1U, options.ends_with("math") ? 2U : 1U, 2U));
    EXPECT_EQ(std::ranges::count(blocks, BlockEnd::call, &CodeBlock::end), 1);
    EXPECT_TRUE(blocks.front().access);
  }
}

TEST_F(MachineCode, CodeForAnUnknownArchitectureMayDoAnything) {
  std::string image = compile("-arch=sm_75");
  constexpr std::size_t elf_flags = 48;
  image.replace(elf_flags, 2, 2, static_cast<char>(200));
  const CodeTraits code = scan_code(Cubin(image)).kernels.at("none_sum");
  EXPECT_TRUE(code.may_wait && code.has_unseen_effects && code.may_launch_children);
  EXPECT_NE(read_kernel_code(Cubin(image), {}, "none_sum").obstacle, "");
}

TEST_F(MachineCode, ADebugBuildIsToldFromLineInfo) {
  EXPECT_TRUE(Cubin(compile("-G")).is_debug_build());
  EXPECT_FALSE(Cubin(compile("-lineinfo")).is_debug_build());
}

TEST_F(MachineCode, InlineChainsEqualNvdisasms) {
  for (const char* architecture : {"75", "90"}) {
    const std::string image = compile(std::string("-lineinfo -arch=sm_") + architecture);
    const LineTable table{Cubin(image)};
    std::istringstream listing(test_support::run(test_support::shell_word(NVDISASM) + " -gi -c " + file).out);
    const std::regex frame(R"re(//## File "([^"]+)", line (\d+))re");
    const std::regex access(R"(/\*([0-9a-f]{4})\*/.* (LDG|STG))");
    std::string kernel;
    std::vector<SourceLocation> chain;
    bool chain_is_complete = true;
    int compared = 0;
    std::smatch match;
    for (std::string line; std::getline(listing, line);) {
      if (line.starts_with(code_section_prefix))
        kernel = line.substr(code_section_prefix.size(), line.size() - code_section_prefix.size() - 1);
      if (std::regex_search(line, match, frame)) {
        if (chain_is_complete) chain.clear();
        chain.push_back({match[1], static_cast<std::uint32_t>(std::stoul(match[2]))});
        chain_is_complete = line.find("inlined at") == std::string::npos;
      } else if (std::regex_search(line, match, access)) {
        EXPECT_EQ(table.lines_at(kernel, std::stoul(match[1], nullptr, 16)), chain) << kernel << line;
        ++compared;
      }
    }
    EXPECT_GT(compared, 15);
    EXPECT_TRUE(table.lines_at("none_sum", 1U << 20U).empty());
  }
}

TEST_F(MachineCode, ATruncatedCubinIsRefused) {
  const std::string image = compile("-lineinfo");
  for (const std::size_t size : {0UL, 20UL, image.size() / 2})
    EXPECT_THROW(Cubin(std::string_view(image).substr(0, size)), InputError) << size;
}

TEST(HostDebugInfo, LeadsFromAKernelToTheStructsBehindItsPointers) {
  std::vector<Type> types;
  HostDebugInfo info(PROGRAMS_DIR "/structs", types);
  const Type buffers = types.at(info.parameters_of("_Z14through_struct7Buffers", {}).at(0));
  const Type pair = types.at(types.at(buffers.fields.at(1).type).element.value());
  EXPECT_EQ(std::tuple(pair.name, pair.size, pair.alignment, pair.fields.at(1).name),
            std::tuple("Pair", 8, 4, "second"));
  const TypeId quads = info.parameters_of("_Z14field_by_fieldPK4QuadPS_", {}).at(0);
  EXPECT_EQ(types.at(types.at(quads).element.value()).alignment, 16);
  EXPECT_TRUE(info.parameters_of("_Z7unknownv", {}).empty());
  EXPECT_TRUE(HostDebugInfo(TESTS_DIR "/inputs/patterns.tsv", types).parameters_of("_Z1kv", {}).empty());
}

}  // namespace
}  // namespace profiler_test
