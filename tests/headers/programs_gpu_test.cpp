// Runs whole programs: the examples, which check their own results, and the GPU tests under
// compute-sanitizer.

#include <filesystem>

#include "support/need_gpu.hpp"

namespace {

// Found from this program's own place, so that a copy of the build folder works on another machine.
std::string beside_this_program(const std::string& name) {
  return "'" + (std::filesystem::read_symlink("/proc/self/exe").parent_path() / name).string() + "'";
}

bool succeeds(const std::string& command) {
  return std::system(command.c_str()) == 0;  // NOLINT(bugprone-command-processor): the commands are fixed
}

#if defined(HAVE_EXAMPLES)
TEST(Examples, GetTheRightResults) {
  ALIGNED_NEED_GPU();
  for (const std::string name : {"c2719", "fft", "particles"}) {
    EXPECT_TRUE(succeeds(beside_this_program("../bin/example-" + name))) << name;
  }
}
#endif

void expect_clean_under(const std::string& tool) {
  ALIGNED_NEED_GPU();
  if (!succeeds("compute-sanitizer --version")) GTEST_SKIP() << "compute-sanitizer is not on the PATH";
  for (const char* program : {"header_gpu_tests", "complex_gpu_tests"}) {
    EXPECT_TRUE(succeeds("compute-sanitizer --error-exitcode 9 --tool " + tool + " " +
                         beside_this_program(program) +
                         " --gtest_brief=1 --gtest_filter='-*DeathTest*:*Cublas*'"))
        << program;
  }
}

TEST(ComputeSanitizer, MemcheckIsClean) { expect_clean_under("memcheck"); }
TEST(ComputeSanitizer, RacecheckIsClean) { expect_clean_under("racecheck"); }

}  // namespace
