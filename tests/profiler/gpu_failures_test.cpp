#include "profiler/profiled_run.hpp"
#include "support/need_gpu.hpp"

namespace profiler_test {
namespace {

using testing::HasSubstr;

class Failure : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { ALIGNED_NEED_GPU(); }

  // The first failure of a program that does not check for any.
  static nlohmann::json failure_of(const std::string& command, const std::string& error) {
    const Profiled run = profile("--engine " + GetParam() + " " + command);
    EXPECT_THAT(run.err, HasSubstr("FAILED"));
    const auto failure = run.report.at("failures").at(0);
    EXPECT_EQ(failure.at("error"), "CUDA_ERROR_" + error);
    return failure;
  }

  static std::string text(const nlohmann::json& failure, const char* field) { return failure.at(field); }
};

TEST_P(Failure, ABadShapeNamesTheLimit) {
  const auto failure = failure_of(program("scenarios") + " bad-shape", "INVALID_VALUE");
  EXPECT_THAT(text(failure, "kernel"), HasSubstr("bump<21>"));
  EXPECT_THAT(text(failure, "detail"), HasSubstr("2048 threads per block, the limit is 1024"));
}

TEST_P(Failure, AFaultInASampledLaunchNamesItsKernel) {
  EXPECT_THAT(text(failure_of(program("scenarios") + " misaligned", "MISALIGNED_ADDRESS"), "kernel"),
              HasSubstr("read_wide"));
}

TEST_P(Failure, SyncPinsAnAsynchronousFault) {
  // A launch with other arguments would be sampled too, and so be named without the option.
  const std::string command = "-c 1 " + program("scenarios") + " illegal-address";
  EXPECT_THAT(text(failure_of(command, "ILLEGAL_ADDRESS"), "fix"), HasSubstr("--sync"));
  EXPECT_THAT(text(failure_of("--sync " + command, "ILLEGAL_ADDRESS"), "kernel"), HasSubstr("bump<21>"));
}

TEST_P(Failure, InvalidPtxComesWithTheJitLog) {
  EXPECT_THAT(text(failure_of(program("scenarios") + " bad-ptx", "INVALID_PTX"), "detail"),
              HasSubstr("requires .target sm_80"));
}

TEST_P(Failure, TooNewPtxIsNamed) {
  EXPECT_THAT(text(failure_of(program("scenarios") + " future-ptx", "UNSUPPORTED_PTX_VERSION"), "fix"),
              HasSubstr("update the driver"));
}

TEST_P(Failure, AMissingKernelImageGetsTheFlagToAdd) {
  const auto failure = failure_of(program("wrong-gpu"), "NO_BINARY_FOR_GPU");
  EXPECT_THAT(text(failure, "kernel"), HasSubstr("seed"));
  EXPECT_THAT(text(failure, "fix"), HasSubstr("-gencode arch=compute_"));
}

TEST_P(Failure, SoDoesASeparatelyCompiledProgram) {
  EXPECT_THAT(text(failure_of(program("wrong-gpu-rdc"), "NOT_FOUND"), "fix"),
              HasSubstr("-gencode arch=compute_"));
}

INSTANTIATE_TEST_SUITE_P(Gpu, Failure, testing::Values("counters", "addresses"),
                         [](const auto& test) { return test.param; });

TEST(GpuFallback, BusyCountersCostOnlyTheirOwnFigures) {
  ALIGNED_NEED_GPU();
  const std::string holder =
      coalesce_report() + " --engine counters --duration 4 " + program("scenarios") + " idles";
  // Kernels that only stream would not ask a monitor that is still starting.
  const std::string late = test_support::shell_word("sleep 0.8; " + program("scenarios") + " small-first");
  const Profiled run = profile("sh -c " + late + "; wait", holder + " >/dev/null 2>&1 & sleep 2;");
  const auto kernel = run.kernel("sparse");
  EXPECT_EQ(kernel.at("dram_is_estimate"), true);
  EXPECT_GT(kernel.at("time_share"), 0.5);
  EXPECT_TRUE(kernel.at("findings").at(0).at("fix").at("gain").at("speed_up").is_number());
  EXPECT_THAT(run.said(), HasSubstr("Another program is using the GPU's counters"));
}

TEST(GpuFallback, HiddenGpusGiveWayToTheModel) {
  ALIGNED_NEED_GPU();
  const Profiled run = profile(program("patterns"), "CUDA_VISIBLE_DEVICES=");
  EXPECT_THAT(run.said(), HasSubstr("no usable GPU"));
  EXPECT_EQ(run.kernel("conj_loose").at("engine"), "model");
}

TEST(GpuFallback, AnEngineThatCannotBeLoadedIsNamedAndTheProgramStillRuns) {
  ALIGNED_NEED_GPU();
  const Profiled run = profile(program("scenarios") + " one-launch", "COALESCE_SANITIZER=/absent/library.so");
  EXPECT_EQ(run.status, 125);
  EXPECT_THAT(run.out, HasSubstr("checksum"));
  EXPECT_THAT(run.said(), testing::ContainsRegex("library was not loaded.*/absent/library.so.*CUDA_HOME"));
}

TEST(GpuFallback, AClearedEnvironmentIsNoticed) {
  ALIGNED_NEED_GPU();
  const Profiled run = profile("env -u CUDA_INJECTION64_PATH " + program("scenarios") + " one-launch");
  EXPECT_EQ(run.status, 125);
  EXPECT_THAT(run.said(), HasSubstr("library was not loaded"));
}

}  // namespace
}  // namespace profiler_test
