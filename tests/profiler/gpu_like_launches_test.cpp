// A sample stands only for launches like it.

#include "profiler/profiled_run.hpp"
#include "support/need_gpu.hpp"

namespace profiler_test {
namespace {

Profiled gated(const std::string& name, const std::string& engine = "addresses", int status = 3) {
  Profiled run = profile("--engine " + engine + " --fail-below 80 " + program("like-launches") + " " + name);
  EXPECT_EQ(run.status, status) << run.err;
  return run;
}

double stores_of(const nlohmann::json& kernel) { return kernel.at("store").at("efficiency"); }

class Namesakes : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { ALIGNED_NEED_GPU(); }
};

class LikeLaunches : public testing::Test {
 protected:
  void SetUp() override { ALIGNED_NEED_GPU(); }
};

TEST_P(Namesakes, StaticKernelsOfOneNameAreApart) {
  const auto kernels = gated("same-name", GetParam()).report.at("kernels");
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(kernels[0].at("launches"), 1000);
  EXPECT_EQ(std::pair(stores_of(kernels[0]), stores_of(kernels[1])), std::pair(12.5, 100.0));
  if (GetParam() == "addresses") {
    EXPECT_EQ(kernels[0].at("label"), "step (namesake.cu)");
  }
}

TEST_P(Namesakes, SoArePlugInsHoweverOftenTheyAreLoaded) {
  const auto kernels = gated("plugins", GetParam()).report.at("kernels");
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(kernels[0].at("launches"), 150);
  EXPECT_EQ(stores_of(kernels[0]) + stores_of(kernels[1]), 112.5);
}

TEST_F(LikeLaunches, AWarmUpDoesNotSpeakForTheRealLaunch) {
  EXPECT_NEAR(gated("warm-once").kernel("gather_column").at("load").at("efficiency").get<double>(), 12.5,
              0.1);
}

TEST_F(LikeLaunches, EachAxisIsSampledBesideATimeThatAlwaysChanges) {
  const auto kernel = gated("two-axes").kernel("sweep");
  EXPECT_NEAR(stores_of(kernel), 100 * 2.0 / 9, 0.5);
  EXPECT_GT(kernel.at("sampled_time_share"), 0.8);
}

TEST_F(LikeLaunches, ASoundKernelPassesThoughItsArgumentsChangeAndItsStreamsOverlap) {
  gated("one-axis", "addresses", 0);
}

TEST_F(LikeLaunches, AnotherBufferIsSampledToo) {
  EXPECT_EQ(gated("two-buffers").kernel("push").at("sampled_launches"), 2);
}

TEST_F(LikeLaunches, DataThatLosesItsOrderIsNoticed) {
  EXPECT_LT(gated("mixing").kernel("push").at("load").at("efficiency"), 35);
}

TEST_F(LikeLaunches, ARareSlowLaunchIsFoundByItsArguments) {
  const auto kernel = gated("rare").kernel("rebuild");
  EXPECT_EQ(stores_of(kernel), 12.5);
  EXPECT_GT(kernel.at("time_share"), 0.4);
}

TEST_F(LikeLaunches, OrByItsTimeAlone) {
  EXPECT_EQ(stores_of(gated("rare-by-data").kernel("rebuild_when_due")), 12.5);
}

INSTANTIATE_TEST_SUITE_P(Gpu, Namesakes, testing::Values("counters", "addresses"),
                         [](const auto& test) { return test.param; });

TEST(GpuCallees, FunctionsFromOtherFilesGetTheirLines) {
  ALIGNED_NEED_GPU();
  const Profiled run = profile("--engine addresses " + program("callers"));
  EXPECT_EQ(run.out, test_support::run(program("callers")).out);
  for (const auto& [label, line] : {std::pair{"call_directly", 1}, {"call_through_pointer", 2}}) {
    const auto finding = run.kernel(label).at("findings").at(0);
    EXPECT_THAT(finding.at("file").get<std::string>(), testing::EndsWith("callees.cu"));
    EXPECT_EQ(finding.at("line"), line);
  }
}

TEST(DefaultRun, ALongKernelKeepsItsCountersAndThoseOfTheNext) {
  ALIGNED_NEED_GPU();
  const Profiled run = profile(program("like-launches") + " long-kernel");
  EXPECT_GT(run.kernel("spin").at("seconds"), 0.3);
  for (const auto& kernel : run.report.at("recording").at("kernels"))
    EXPECT_GT(kernel.at("profiles").at(0).at("native").at("counts").at("clock_hz"), 1e8) << run.err;
}

}  // namespace
}  // namespace profiler_test
