#include <gmock/gmock.h>

#include <thread>

#include "collect/policy/counter_lease.hpp"
#include "collect/policy/launch_gate.hpp"
#include "collect/policy/replay_safety.hpp"
#include "collect/policy/sampling_policy.hpp"
#include "support/run_program.hpp"

namespace coalesce {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

double fake_now = 0;

SamplingPolicy policy_with(const SessionSettings& settings) {
  fake_now = 0;
  return SamplingPolicy(settings, [] { return fake_now; });
}

// The ordinals that are sampled, of launches that each take `seconds` and cost `cost` to sample.
std::vector<std::uint64_t> sampled_of(std::uint64_t launches, double seconds, double cost,
                                      const SessionSettings& settings = {}) {
  SamplingPolicy policy = policy_with(settings);
  SampleHistory history;
  std::vector<std::uint64_t> sampled;
  for (std::uint64_t ordinal = 0; ordinal < launches; ++ordinal) {
    fake_now += seconds;
    if (!policy.is_due(history, ordinal, 1)) continue;
    policy.sampled(history, ordinal, 1, cost);
    sampled.push_back(ordinal);
  }
  return sampled;
}

TEST(SamplingPolicy, TakesTheFirstLaunchWhateverItCosts) {
  EXPECT_THAT(sampled_of(1000, 0.001, 5), ElementsAre(0));
}

TEST(SamplingPolicy, TakesLaterLaunchesAtGrowingIntervals) {
  EXPECT_THAT(sampled_of(1000, 1, 0.001), ElementsAre(0, 4, 20, 84, 340));
}

TEST(SamplingPolicy, KeepsExtraSamplesWithinTwoPercent) {
  // Each costs 2% of 2,500 launches.
  EXPECT_THAT(sampled_of(9000, 1.0 / 1024, 50.0 / 1024),
              ElementsAre(0, testing::AllOf(testing::Ge(2499), testing::Le(2500))));
}

TEST(SamplingPolicy, SkipAndCountOverrideTheBudget) {
  EXPECT_THAT(sampled_of(100, 0.001, 5, {.launch_skip = 7, .launch_count = 3}), ElementsAre(7, 8, 9));
}

TEST(SamplingPolicy, TakesNewShapesButRemembersOnlyAFew) {
  SamplingPolicy policy = policy_with({});
  SampleHistory history;
  fake_now = 1000;
  policy.sampled(history, 1000, 0, 0.01);
  EXPECT_FALSE(policy.is_due(history, 1001, 0));
  for (std::uint64_t shape = 1; shape < 100; ++shape) {
    if (policy.is_due(history, 1001, shape)) policy.sampled(history, 1001, shape, 0.01);
  }
  EXPECT_EQ(history.samples, 16);
  EXPECT_EQ(history.shapes.size(), 16);
}

TEST(SamplingPolicy, AFollowUpIsDueOnceAndIsNotASample) {
  SamplingPolicy policy = policy_with({.launch_count = 1});
  SampleHistory history;
  policy.sampled(history, 0, 7, 1, true);
  EXPECT_FALSE(policy.is_due(history, 1, 8));
  ASSERT_TRUE(policy.is_due(history, 2, 7));
  policy.sampled(history, 2, 7, 1);
  EXPECT_FALSE(policy.is_due(history, 3, 7));
  EXPECT_EQ(history.samples, 1);
}

TEST(SamplingPolicy, BacksOffAfterAFailure) {
  const SamplingPolicy policy = policy_with({});
  SampleHistory history;
  SamplingPolicy::put_off(history, 10);
  EXPECT_FALSE(policy.is_due(history, 20, 1));
  EXPECT_TRUE(policy.is_due(history, 21, 1));
  SamplingPolicy::give_up(history);
  EXPECT_FALSE(policy.is_due(history, 1'000'000, 1));
}

TEST(SamplingPolicy, TheWindowNeedsBothTheTimeAndTheProgramsWord) {
  SamplingPolicy policy = policy_with({.profile_from_start = false, .window_opens = 2, .window_closes = 5});
  fake_now = 3;
  EXPECT_FALSE(policy.in_window());
  policy.set_profiling(true);
  for (const auto& [time, is_open] : {std::pair{1.9, false}, {2.0, true}, {4.9, true}, {5.0, false}}) {
    fake_now = time;
    EXPECT_EQ(policy.in_window(), is_open) << time;
  }
}

TEST(LaunchGate, NoLaunchPassesWhileItIsClosed) {
  LaunchGate gate;
  bool sampling = false;  // not atomic: under ThreadSanitizer, the gate alone must order it
  std::atomic<int> overlaps = 0;
  std::atomic<int> samples = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 1; i <= 2000; ++i) {
        gate.enter();
        overlaps += sampling ? 1 : 0;
        gate.leave();
        if (i % 200 != 0 || !gate.close(60s)) continue;
        sampling = true;
        std::this_thread::yield();
        sampling = false;
        ++samples;
        gate.open();
      }
    });
  }
  threads.clear();
  EXPECT_EQ(overlaps, 0);
  EXPECT_EQ(samples, 40);
}

TEST(LaunchGate, GivesUpOnABlockedLaunchAndReopens) {
  LaunchGate gate;
  gate.enter();
  EXPECT_FALSE(gate.close(1ms));
  gate.leave();
  ASSERT_TRUE(gate.close(1ms));
  gate.open();
}

TEST(CounterLease, IsHandedOverWhenAskedFor) {
  const test_support::Scratch folder;
  CounterLease holder(folder.path(), "gpu0");
  CounterLease waiter(folder.path(), "gpu0");
  ASSERT_TRUE(holder.acquire(0ms));
  EXPECT_FALSE(waiter.acquire(0ms));
  EXPECT_FALSE(holder.is_wanted_elsewhere());
  EXPECT_TRUE(CounterLease(folder.path(), "gpu1").acquire(0ms));
  const std::jthread asking([&] { EXPECT_TRUE(waiter.acquire(60s)); });
  while (!holder.is_wanted_elsewhere()) std::this_thread::yield();
  holder.release();
}

TEST(ReplaySafety, RefusesOnlyKernelsThatMayWaitForTheOutside) {
  const auto is_refused = [](const WaitEvidence& kernel) {
    return why_sampling_could_hang(kernel) != nullptr;
  };
  EXPECT_TRUE(is_refused({"ncclDevKernel_AllReduce(ncclDevComm*)"}));
  EXPECT_FALSE(is_refused({"scale(ncclFloat*)"}));
  EXPECT_TRUE(is_refused({"poll()", WaitScope::system}));
  EXPECT_TRUE(is_refused({"poll()", WaitScope::device, false, true}));
  EXPECT_FALSE(is_refused({"poll()", WaitScope::device, false, false}));
  EXPECT_FALSE(is_refused({"grid_sync()", WaitScope::device, true, true}));
  EXPECT_FALSE(is_refused({"void cub::DeviceScanKernel<int>()", WaitScope::device, false, true}));
}

}  // namespace
}  // namespace coalesce
