// NVIDIA's real libraries, as far as they go without a GPU.

#include <gmock/gmock.h>

#include "collect/counters/metric_set.hpp"
#include "collect/driver/driver.hpp"
#include "collect/monitor/pm_samples.hpp"
#include "recording/session.hpp"

namespace coalesce {
namespace {

TEST(Libraries, AnOldDriverIsNamed) {
  EXPECT_THAT([] { load_driver(OLD_DRIVER); },
              testing::ThrowsMessage<EngineUnavailable>(testing::ContainsRegex("CUDA 12.2.*R555")));
}

// CUPTI is loaded by its path alone, as where its folder is not on the loader's path.
TEST(Libraries, SeparatePassesNeedNoReplayOnAnyChip) {
#if defined(__SANITIZE_ADDRESS__)
  GTEST_SKIP() << "CUPTI loads its helpers with RTLD_DEEPBIND, which AddressSanitizer refuses";
#endif
  setenv(cupti_variable, CUPTI_FILE, 0);
  load_cupti();
  load_cupti_helpers();
  constexpr std::uint32_t version_12_8 = 26, version_12_9 = 28;
  std::uint32_t version = 0;
  cupti.cuptiGetVersion(&version);
  const bool samples_dram = version >= version_12_9;
  for (const std::string chip : {"TU104", "GA100", "GA102", "AD102", "GH100", "GB202"}) {
    if (chip == "GB202" && version < version_12_8) continue;
    MetricConfig accesses = schedule_metrics(chip, Passes::accesses);
    MetricConfig timing = schedule_metrics(chip, Passes::timing);
    MetricConfig sampled = MetricConfig::in_one_pass(chip, CUPTI_PROFILER_TYPE_PM_SAMPLING, pm_metrics());
    EXPECT_EQ(accesses.passes() + timing.passes() + sampled.passes(), 3) << chip;
    EXPECT_GE(accesses.names().size(), 12) << chip;
    EXPECT_GE(timing.names().size(), 4) << chip;
    EXPECT_THAT(sampled.names(),
                testing::Contains(testing::StrEq("dram__bytes.sum")).Times(samples_dram ? 1 : 0))
        << chip;
    EXPECT_THAT(sampled.names(), testing::Contains(testing::EndsWith("per_second")).Times(2)) << chip;
    EXPECT_THAT(sampled.names(),
                testing::Contains(testing::EndsWith("_write.sum")).Times(samples_dram ? 1 : 0))
        << chip;
    if (chip == "GH100" && samples_dram) {
      EXPECT_EQ(sampled.names().size(), pm_metrics().size() - 1);
    }
  }
}

}  // namespace
}  // namespace coalesce
