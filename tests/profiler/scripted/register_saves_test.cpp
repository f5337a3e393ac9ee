#include "collect/addresses/register_saves.hpp"

#include "profiler/scripted/program.hpp"

namespace scripted {
namespace {

// Empty if this toolkit does not know the architecture.
std::string virtual_calls_cubin(unsigned architecture) {
  const test_support::Scratch scratch;
  const auto outcome =
      test_support::run(test_support::shell_word(NVCC) + " -cubin -arch=sm_" + std::to_string(architecture) +
                        " " + test_support::shell_word(TESTS_DIR "/profiler/programs/virtual_calls.cu") +
                        " -o " + test_support::shell_word(scratch / "code.cubin"));
  return outcome.status == 0 ? test_support::read_file(scratch / "code.cubin") : "";
}

TEST(RegisterSaves, OnlyALoopOverVirtualCallsHasThemOnEachArchitecture) {
  for (const unsigned architecture : {75, 80, 90, 100, 120}) {
    const std::string image = virtual_calls_cubin(architecture);
    if (image.empty() && architecture >= 100) continue;
    EXPECT_THAT(coalesce::saves_around_virtual_calls(coalesce::Cubin(image)),
                testing::ElementsAre(testing::Pair("trace_in_a_loop", testing::SizeIs(testing::Gt(10)))))
        << architecture;
  }
}

TEST(RegisterSaves, AreListedInPlaceOfBeingPatched) {
  AddressProgram program;
  program.gpu.load_module(virtual_calls_cubin(90));
  const auto patches_local = [&](const char* name) {
    program.gpu.patch_callbacks.clear();
    program.gpu.launch(program.kernel({.name = name, .local_bytes = 64}), program.gpu.allocate());
    return std::ranges::count(program.gpu.patch_callbacks, "coalesce_local") == 1;
  };
  EXPECT_FALSE(patches_local("trace_in_a_loop"));
  EXPECT_TRUE(patches_local("call_plainly_in_a_loop"));
  const auto local_of = [&](std::size_t kernel) {
    return program.recorded(kernel).profiles.at(0).instructions[coalesce::MemorySpace::local];
  };
  EXPECT_FALSE(local_of(0).at(0).traffic);
  EXPECT_THAT(local_of(0).at(0).why_unknown, testing::HasSubstr("virtual calls"));
  EXPECT_THAT(local_of(1), testing::IsEmpty());
}

}  // namespace
}  // namespace scripted
