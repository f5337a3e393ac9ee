#include "profiler/profiled_run.hpp"
#include "support/need_gpu.hpp"

namespace profiler_test {
namespace {

using testing::HasSubstr;

std::string option_for(const std::string& engine) {
  return engine == "default" ? "" : "--engine " + engine + " ";
}

const auto every_engine = testing::Values("default", "addresses", "counters");

class Undisturbed : public testing::TestWithParam<std::tuple<std::string, std::string>> {};

TEST_P(Undisturbed, PrintsWhatItPrintsAlone) {
  ALIGNED_NEED_GPU();
  const std::string command = program("scenarios") + " " + std::get<1>(GetParam());
  const auto alone = test_support::run(command);
  ASSERT_THAT(alone.out, HasSubstr("checksum"));
  const Profiled run = profile(option_for(std::get<0>(GetParam())) + command);
  EXPECT_EQ(run.out, alone.out) << run.err;
  EXPECT_FALSE(run.report.at("kernels").empty());
  EXPECT_THAT(run.report.at("failures"), testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(
    Gpu, Undisturbed,
    testing::Combine(every_engine,
                     testing::Values("pinned", "registered", "managed-staging", "mapped-host", "pageable",
                                     "ipc", "unnamed-memory", "heap", "printf", "surface", "queue",
                                     "cub-impostor", "atomic-wait", "unnamed-flag", "copied-flag",
                                     "launch-beside-a-wait", "graph-beside-a-wait")),
    [](const auto& test) {
      std::string name = std::get<1>(test.param) + "_" + std::get<0>(test.param);
      std::ranges::replace(name, '-', '_');
      return name;
    });

class TrueFigures : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { ALIGNED_NEED_GPU(); }

  static Profiled scenario(const std::string& name, const std::string& options = "") {
    return profile(option_for(GetParam()) + options + " " + program("scenarios") + " " + name);
  }

  // The counters cannot tell some accesses apart, and must then say nothing.
  static void expect_efficiency(const nlohmann::json& figures, double efficiency, double margin = 0) {
    if (GetParam() == "counters") {
      EXPECT_TRUE(figures.at("efficiency").is_null());
    } else {
      EXPECT_NEAR(figures.at("efficiency").get<double>(), efficiency, margin);
    }
  }
};

TEST_P(TrueFigures, SharesAndGatesFollowTheTimeAndNotTheFirstLaunch) {
  for (const auto& [name, label] :
       {std::pair{"small-first", "sparse"}, {"large-first", "sparse"}, {"ordered-first", "look_up"}}) {
    const double truth = std::stod(test_support::run(program("scenarios") + " " + name).out);
    const Profiled run = scenario(name, "--fail-below 60");
    EXPECT_NEAR(run.kernel(label).at("time_share").get<double>(), truth, 0.05) << name << run.err;
    if (truth > 0.5) {
      EXPECT_EQ(run.status, 3) << name << run.err;
    }
    EXPECT_THAT(run.said(), HasSubstr("of the measured kernel time"));
  }
}

TEST_P(TrueFigures, ARareBlockIsCounted) {
  EXPECT_EQ(scenario("rare-block").kernel("one_block_works").at("store").at("sectors"), 25'600);
}

TEST_P(TrueFigures, GenericAccessesToTheStackAreNotGlobal) {
  expect_efficiency(scenario("generic").kernel("through_generic").at("store"), 12.5);
}

TEST_P(TrueFigures, AChildsWasteIsNotItsParents) {
  const Profiled run = profile(option_for(GetParam()) + program("child-launch"));
  EXPECT_EQ(run.out, test_support::run(program("child-launch")).out);
  // Besides its 32 full sectors, the parent writes the child's arguments. The child is 50% efficient.
  expect_efficiency(run.kernel("parent").at("store"), 100, 3);
}

TEST_P(TrueFigures, TwoRunsAtOnceGetAReportEach) {
  const std::string command = option_for(GetParam()) + program("scenarios") + " reset";
  const Profiled run = profile(command + " && wait $!", coalesce_report() + " " + command + " >/dev/null &");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.out, test_support::run(program("scenarios") + " reset").out);
  EXPECT_EQ(run.kernel("bump<2>").at("load").at("sectors"), 4096);
}

INSTANTIATE_TEST_SUITE_P(Gpu, TrueFigures, every_engine, [](const auto& test) { return test.param; });

TEST(DefaultRun, GivesLineCauseTimeAndGainForAKernelThatIsLaunchedOnce) {
  ALIGNED_NEED_GPU();
  const auto kernel = profile(program("patterns")).kernel("transpose");
  const auto finding = kernel.at("findings").at(0);
  EXPECT_EQ(kernel.at("launches"), 1);
  EXPECT_GT(kernel.at("seconds"), 0);
  EXPECT_GT(kernel.at("dram_share"), 0);
  EXPECT_EQ(kernel.at("dram_is_estimate"), false);
  EXPECT_EQ(finding.at("cause"), "strided");
  EXPECT_GT(finding.at("line"), 0);
  EXPECT_GT(finding.at("fix").at("gain").at("speed_up"), 1);
}

}  // namespace
}  // namespace profiler_test
