#include <map>

#include "profiler/profiled_run.hpp"
#include "support/need_gpu.hpp"

namespace profiler_test {
namespace {

using testing::HasSubstr;

class Engine : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { ALIGNED_NEED_GPU(); }

  static Profiled scenario(const std::string& name, const std::string& options = "") {
    return profile("--engine " + GetParam() + " " + options + " " + program("scenarios") + " " + name);
  }

  // The program prints what it prints alone, and these strided kernels are measured with their launches
  // counted.
  static Profiled expect_measured(const std::string& name, const std::map<std::string, int>& launches) {
    Profiled run = scenario(name);
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(run.out, HasSubstr("checksum"));
    EXPECT_EQ(run.out, test_support::run(program("scenarios") + " " + name).out);
    for (const auto& [label, count] : launches) {
      const auto kernel = run.kernel(label);
      EXPECT_EQ(kernel.at("launches"), count) << label;
      EXPECT_EQ(kernel.at("store").at("efficiency"), 50.0) << run.err;
    }
    return run;
  }

  static std::string why_unmeasured(const Profiled& run, const std::string& label) {
    EXPECT_TRUE(run.kernel(label).at("engine").is_null());
    return run.kernel(label).at("unmeasured").at(0);
  }
};

TEST_P(Engine, MatchesNsightComputeOnThePatterns) {
  const Profiled run = profile("--engine " + GetParam() + " " + program("patterns"));
  expect_pattern_figures(run.report);
  expect_pattern_causes(run.report, GetParam() == "addresses");
  const auto finding = run.kernel("transpose").at("findings").at(0);
  EXPECT_EQ(finding.at("parameter"), 1);
  if (GetParam() == "addresses") {
    EXPECT_EQ(finding.at("allocation").at("bytes"), 64 << 20);
  }
}

TEST_P(Engine, LeavesTheSolverAloneOnAStreamAndInAGraph) {
  const std::string checksum = test_support::run(program("solver") + " 300").out;
  for (const std::string mode : {" 300", " 300 graph"}) {
    const Profiled run = profile("--engine " + GetParam() + " " + program("solver") + mode);
    EXPECT_EQ(run.out, checksum) << run.status << run.err;
    EXPECT_EQ(run.kernel("seed").at("engine"), GetParam());
    for (const char* label : {"rotate", "drift", "power", "smooth"}) {
      EXPECT_EQ(run.kernel(label).at("engine"), GetParam());
      EXPECT_EQ(run.kernel(label).at("launches"), 300);
    }
  }
}

TEST_P(Engine, CoversEveryEntryPoint) {
  const Profiled run = expect_measured("entry-points", {{"bump<1>", 1}, {"bump<2>", 1}, {"bump<3>", 1}});
  EXPECT_EQ(run.kernel("cooperative_bump").at("store").at("efficiency"), 100.0);
}

TEST_P(Engine, CoversJitCodeInASecondContext) {
  expect_measured("driver-api", {{"bump<1>", 1}, {"jit_stride", 1}, {"bump<2>", 1}});
}

TEST_P(Engine, KeepsThreadsApart) {
  const auto kernel =
      expect_measured("threads", {{"bump<1>", 500}, {"bump<2>", 500}, {"bump<3>", 500}}).kernel("bump<2>");
  EXPECT_EQ(kernel.at("load").at("sectors"), 4096 * kernel.at("sampled_launches").get<int>());
}

TEST_P(Engine, SurvivesADeviceReset) { expect_measured("reset", {{"bump<1>", 1}, {"bump<2>", 1}}); }

TEST_P(Engine, FollowsAChildProcess) {
  expect_measured("child", {{"bump<1>", 1}, {"bump<2>", 1}, {"bump<3>", 1}});
}

TEST_P(Engine, PredictsNoGainFromManagedMemory) {
  const Profiled run = expect_measured("managed", {{"bump", 1}});
  EXPECT_TRUE(run.kernel("bump").at("findings").at(0).at("fix").at("gain").at("speed_up").is_null());
}

TEST_P(Engine, MeasuresOnAFullGpu) {
  const Profiled run = expect_measured("most-of-memory", {{"bump", 2}});
  EXPECT_TRUE(run.kernel("bump").at("seconds").is_number());
}

TEST_P(Engine, TakesGraphsApart) {
  expect_measured("graph-mixed", {{"bump<11>", 10}, {"bump<12>", 5}, {"bump<13>", 5}});
}

TEST_P(Engine, FollowsChangesToGraphs) {
  EXPECT_EQ(expect_measured("graph-updated", {{"bump<11>", 3}, {"bump<13>", 3}, {"bump<15>", 3}})
                .report.at("kernels")
                .size(),
            3);
}

TEST_P(Engine, RunsAGraphThatItCannotCopyUntouched) {
  EXPECT_THAT(why_unmeasured(expect_measured("graph-allocating", {{"bump<12>", 1}}), "bump<11>"),
              HasSubstr("cannot be copied"));
}

TEST_P(Engine, RunsAGraphWhoseBranchesWaitUntouched) {
  EXPECT_THAT(why_unmeasured(expect_measured("graph-waiting", {{"bump", 1}}), "raise_flag"),
              HasSubstr("waits for others"));
}

TEST_P(Engine, DoesNotUndoAnotherThreadsCopies) {
  const Profiled run = scenario("copying-thread", "-c all");
  EXPECT_EQ(run.out, "lost 0\n");
  EXPECT_EQ(run.kernel("bump").at("sampled_launches"), 20);
}

TEST_P(Engine, DoesNotSpoilAGraphBySamplingItsModule) {
  expect_measured("graph-and-stream", {{"bump<11>", 5}, {"bump<12>", 1}});
}

TEST_P(Engine, DoesNotSampleAKernelThatWaitsForTheHost) {
  EXPECT_THAT(why_unmeasured(expect_measured("waits-for-host", {{"bump", 1}}), "wait_for_flag"),
              HasSubstr("polls a flag"));
}

TEST_P(Engine, DoesNotHangKernelsThatWaitForEachOther) {
  const Profiled run = expect_measured("waits-for-kernel", {{"bump", 1}});
  EXPECT_THAT(why_unmeasured(run, "raise_flag"), HasSubstr("earlier work"));
}

TEST_P(Engine, LeavesGraphsAloneOnRequest) {
  const Profiled run = scenario("graph-mixed", "--leave-graphs");
  EXPECT_EQ(run.out, test_support::run(program("scenarios") + " graph-mixed").out);
  EXPECT_EQ(run.kernel("bump<11>").at("launches"), 10);
  EXPECT_THAT(why_unmeasured(run, "bump<11>"), HasSubstr("left alone"));
}

TEST_P(Engine, CountsAsynchronousCopiesAsLoads) {
  const Profiled run = expect_measured("async-copies", {{"async_stride", 1}});
  EXPECT_EQ(run.kernel("async_stride").at("load").at("efficiency"), 50.0);
  EXPECT_TRUE(run.kernel("bulk_store").at("store").at("efficiency").is_null());
}

TEST_P(Engine, HonoursTheProfilerRange) {
  const Profiled run = scenario("profiler-range", "--profile-from-start off");
  ASSERT_EQ(run.report.at("kernels").size(), 1);
  EXPECT_THAT(run.report.at("kernels")[0].at("name").get<std::string>(), HasSubstr("bump<2>"));
}

TEST_P(Engine, NarrowsByNameSkipAndCount) {
  const Profiled run = scenario("threads", "-k 'bump<2>' -s 7 -c 3");
  ASSERT_EQ(run.report.at("kernels").size(), 1);
  EXPECT_EQ(run.report.at("kernels")[0].at("load").at("sectors"), 3 * 4096);
  const auto samples =
      run.report.at("recording").at("kernels").at(0).at(GetParam() == "counters" ? "counters" : "profiles");
  EXPECT_EQ(samples.at(0).at("launch").at("ordinal"), 7);
}

TEST_P(Engine, ReportsWhatItHadAtSigkill) {
  const Profiled run = scenario("killed");
  EXPECT_EQ(run.status, 137);
  EXPECT_EQ(run.report.at("partial"), true);
  EXPECT_EQ(run.kernel("bump").at("load").at("sectors"), 4096);
}

TEST_P(Engine, ReportsAProgramThatNeverExits) {
  const Profiled run = scenario("never-exits", "--delay 0.5 --duration 2");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.kernel("bump").at("load").at("efficiency"), 50.0);
}

TEST_P(Engine, SaysThatNoKernelWasLaunched) {
  const Profiled run = scenario("no-launch");
  EXPECT_EQ(run.status, 125);
  EXPECT_THAT(run.said(), HasSubstr("launched no kernel"));
}

TEST(GpuLibraries, CublasGetsNoAdviceAndItsCallIsNamed) {
  ALIGNED_NEED_GPU();
  const Profiled run = profile("--top all " + program("blas-calls"));
  EXPECT_EQ(run.report.at("recording").at("kernels").at(0).at("launched_by"), "cuBLAS");
  EXPECT_THAT(run.said(), HasSubstr("from main at blas_calls.cu:"));
  EXPECT_THAT(run.said(), testing::Not(HasSubstr("Build with")));
  for (const auto& finding : run.report.at("kernels").at(0).at("findings"))
    EXPECT_EQ(finding.at("fix").at("kind"), "leave-to-library");
}

INSTANTIATE_TEST_SUITE_P(Gpu, Engine, testing::Values("counters", "addresses"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace profiler_test
