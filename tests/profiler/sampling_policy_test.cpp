#include "collect/policy/sampling_policy.hpp"

#include <gmock/gmock.h>

#include <list>
#include <set>

#include "collect/policy/argument_kinds.hpp"

namespace coalesce {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

double fake_now = 0;

// Plays a program's launches to the policy, as the collector does.
class Sampling : public testing::Test {
 protected:
  struct Shape {
    explicit Shape(std::uint32_t blocks) : tally{.grid = {blocks}, .block = {256}} {}
    // Of the same grid, with other arguments.
    explicit Shape(Shape* kin) : tally{.grid = kin->tally.grid, .block = {256}} {
      history.family = &kin->family;
    }

    ShapeTally tally;
    FamilyHistory family;
    ScalarsHistory scalars;
    ShapeHistory history{.tally = &tally, .family = &family, .scalars = &scalars};
    std::vector<std::uint64_t> sampled;  // ordinals among the kernel's launches
    std::vector<std::uint64_t> checked;
    std::vector<std::uint64_t> followed_up;
    int timed = 0;
  };

  Sampling() { start({}); }

  void start(const SessionSettings& settings) {
    fake_now = 0;
    policy.emplace(settings, [] { return fake_now; });
  }

  void launch(KernelHistory& of, Shape& shape, double seconds, int times = 1) {
    for (int i = 0; i < times; ++i) {
      const std::uint64_t ordinal = of.launches++;
      ++shape.tally.launches;
      fake_now += seconds;
      const Plan plan = policy->plan(of, shape.history, ordinal);
      const bool is_check = plan == Plan::sample && policy->would_be_check(of, shape.history);
      if (plan == Plan::time)
        policy->timed(of, shape.history, shape.tally.launches - 1, seconds * slowdown_unless_sampled,
                      policy->timing_begins(shape.history));
      shape.timed += plan != Plan::leave ? 1 : 0;
      if (plan != Plan::sample && plan != Plan::follow_up) continue;
      (is_check               ? shape.checked
       : plan == Plan::sample ? shape.sampled
                              : shape.followed_up)
          .push_back(ordinal);
      policy->sampled(of, shape.history, plan, is_check,
                      {seconds, plan == Plan::sample ? follow_up : FollowUp::none}, sample_cost);
      fake_now += sample_cost;
    }
  }

  std::optional<SamplingPolicy> policy;
  KernelHistory kernel;
  Shape large{4096};
  Shape small{1};
  double sample_cost = 0.02;
  FollowUp follow_up = FollowUp::none;
  double slowdown_unless_sampled = 1;
};

TEST_F(Sampling, ASteadyKernelIsSampledOnceAndSeldomTimed) {
  launch(kernel, large, 5e-6, 100'000);
  EXPECT_THAT(large.sampled, ElementsAre(0));
  EXPECT_THAT(large.timed, testing::AllOf(testing::Gt(1000), testing::Lt(4000)));
  EXPECT_EQ(large.tally.groups().at(0).launches, 100'000);
}

TEST_F(Sampling, ASteadyKernelIsCheckedAsTheRunGoesOn) {
  sample_cost = 2e-3;
  launch(kernel, large, 5e-6, 5000);
  EXPECT_THAT(large.checked, ElementsAre(7, 64, 521, testing::Gt(2000), testing::Gt(4000)));
  KernelHistory slow;
  launch(slow, small, 0.1, 100);
  EXPECT_THAT(small.checked, testing::Contains(testing::Gt(50)));
}

TEST_F(Sampling, ChecksKeepToTheirAllowance) {
  sample_cost = 5e-3;
  std::list<std::pair<KernelHistory, Shape>> kernels;
  for (int i = 0; i < 20; ++i) kernels.emplace_back(KernelHistory{}, 4096);
  for (int step = 0; step < 1000; ++step) {
    for (auto& [history, shape] : kernels) launch(history, shape, 1e-4);
  }
  double cost = 0;
  for (const auto& [history, shape] : kernels)
    cost += sample_cost * static_cast<double>(shape.checked.size());
  EXPECT_NEAR(cost, SamplingPolicy::free_check_seconds + SamplingPolicy::check_time_share * fake_now,
              sample_cost);
}

TEST_F(Sampling, NewArgumentsAreSampledAtOnceAndLaterOnesWhenTheyProveCostly) {
  launch(kernel, large, 3e-6);
  std::list<Shape> others;
  for (int i = 0; i < 6; ++i) launch(kernel, others.emplace_back(&large), 1e-5);
  EXPECT_THAT(others.front().sampled, ElementsAre(1));
  EXPECT_EQ(others.back().sampled.size() + others.back().checked.size(), 0);
  launch(kernel, others.back(), 1e-5, 10);
  EXPECT_EQ(others.back().sampled.size(), 1);
}

TEST_F(Sampling, ARareSlowLaunchIsTimedAndSampledWhenItsTurnComes) {
  for (int round = 0; round < 50; ++round) {
    launch(kernel, large, 3e-6, 99);
    launch(kernel, large, 2e-3);
  }
  ASSERT_EQ(large.sampled.size(), 2);
  EXPECT_EQ(large.sampled[1] % 100, 99);
  EXPECT_NEAR(static_cast<double>(large.tally.groups().at(1).launches), 50, 25);
}

TEST_F(Sampling, TheLastOfGrowingLaunchesAreSampledThoughTheAllowanceIsSpent) {
  sample_cost = 0.2;
  std::list<Shape> shapes;
  for (std::uint32_t blocks = 1; blocks < 20'000; blocks *= 3)
    launch(kernel, shapes.emplace_back(blocks), 1e-4 * blocks);
  EXPECT_EQ(shapes.back().sampled.size(), 1);
  EXPECT_THAT(std::next(shapes.rbegin(), 3)->sampled, testing::IsEmpty());
}

TEST_F(Sampling, ADurationThatNoSampleMeetsIsGivenUp) {
  slowdown_unless_sampled = 3;
  launch(kernel, large, 1e-4, 1000);
  EXPECT_EQ(large.sampled.size(), 5);
}

TEST(ArgumentKinds, AnAxisStandsApartBesideAStepThatDoesNot) {
  ArgumentKinds kinds;
  std::array<std::set<std::uint32_t>, 2> keys;
  for (std::uint32_t step = 0; step < 1000; ++step) {
    for (const std::uint32_t axis : {0, 1}) {
      const ArgumentKind kind = kinds.kind_of(std::array{step, axis});
      EXPECT_EQ(kind.is_mixed, step >= 4);
      if (kind.is_mixed) keys.at(axis).insert(kind.key);
    }
  }
  EXPECT_EQ(std::pair(keys[0].size(), keys[1].size()), std::pair(1UL, 1UL));
  EXPECT_NE(keys[0], keys[1]);
}

TEST(ArgumentKinds, PointersCountByTheirPlaceInASectorAndTellBuffersApart) {
  ArgumentKinds kinds;
  const auto kind_with = [&](std::uint32_t low) { return kinds.kind_of(std::array{low, 0x7f12U, 64U}); };
  const ArgumentKind first = kind_with(0x1000);
  for (std::uint32_t i = 1; i < 10; ++i) {
    const ArgumentKind other = kind_with(0x1000U << i);
    EXPECT_EQ(std::tuple(other.key, other.is_mixed, other.buffers),
              std::tuple(first.key, false, std::min(i, 4U)));
  }
  EXPECT_NE(kind_with(0x1004).key, first.key);
}

TEST(ArgumentKinds, EachStrideOfATransformHasAKindThatLasts) {
  ArgumentKinds kinds;
  std::set<std::uint64_t> keys;
  for (std::uint32_t pass = 0; pass < 60; ++pass) keys.insert(kinds.kind_of(std::array{1U << pass % 20}).key);
  EXPECT_EQ(keys.size(), 20);
}

TEST_F(Sampling, TheShapeThatCarriesTheTimeIsSampledAfterAWarmUp) {
  launch(kernel, small, 3e-6);
  launch(kernel, large, 5e-4, 200);
  EXPECT_THAT(large.sampled, ElementsAre(1));
}

TEST_F(Sampling, AShapeThatTakesNoTimeIsLeftAlone) {
  launch(kernel, large, 0.1, 10);
  launch(kernel, small, 3e-6, 10);
  EXPECT_THAT(small.sampled, IsEmpty());
  EXPECT_GT(small.timed, 0);
}

TEST_F(Sampling, AShapeIsSampledAgainWhenItsDurationChangesButNotForOneOddTiming) {
  launch(kernel, large, 1e-4, 2);
  launch(kernel, large, 5e-3);
  launch(kernel, large, 1e-4, 2);
  EXPECT_THAT(large.sampled, ElementsAre(0));
  launch(kernel, large, 6e-4, 200);
  EXPECT_THAT(large.sampled, ElementsAre(0, testing::Lt(12)));
}

TEST_F(Sampling, ALongPatchedLaunchIsNotRepeatedForAnotherShape) {
  sample_cost = 5;
  Shape larger{8192};
  launch(kernel, large, 0.1);
  launch(kernel, larger, 0.2, 20);
  EXPECT_THAT(large.sampled, ElementsAre(0));
  EXPECT_THAT(larger.sampled, IsEmpty());
}

TEST_F(Sampling, ACostlyLaunchsSampleIsCompletedByTheNextLaunch) {
  follow_up = FollowUp::if_costly;
  launch(kernel, large, 1e-4, 3);
  EXPECT_THAT(large.sampled, ElementsAre(0));
  EXPECT_THAT(large.followed_up, ElementsAre(1));
  EXPECT_EQ(kernel.samples, 1);
}

TEST_F(Sampling, ALaunchThatDidNotWaitForTheCountersGetsThemHalfASecondLater) {
  follow_up = FollowUp::once_counters_run;
  launch(kernel, large, 1e-3, 400);
  EXPECT_THAT(large.followed_up, IsEmpty());
  follow_up = FollowUp::none;
  sample_cost = 0.2;
  kernel.last_cost = sample_cost;
  launch(kernel, large, 1e-3, 500);
  EXPECT_EQ(large.followed_up.size(), 1);
}

TEST_F(Sampling, ThousandsOfTinyKernelsCostABoundedTimeAndALargeOneIsStillSampled) {
  std::size_t samples = 0;
  for (int i = 0; i < 2000; ++i) {
    KernelHistory another;
    Shape shape{1};
    launch(another, shape, 3e-6);
    samples += shape.sampled.size();
    EXPECT_EQ(shape.timed, 1);
  }
  EXPECT_NEAR(static_cast<double>(samples) * sample_cost, SamplingPolicy::most_seconds_on_trifles, 0.1);
  launch(kernel, large, 1e-3);
  EXPECT_THAT(large.sampled, ElementsAre(0));
}

TEST_F(Sampling, AFewTinyKernelsAreAllSampledOnAGpuThatOthersKeepBusy) {
  sample_cost = 0.2;
  for (int i = 0; i < 16; ++i) {
    KernelHistory another;
    Shape shape{1};
    launch(another, shape, 3e-6);
    EXPECT_THAT(shape.sampled, ElementsAre(0)) << i;
  }
}

TEST_F(Sampling, SkipAndCountOverrideTheBudget) {
  start({.launch_skip = 7, .launch_count = 3});
  sample_cost = 5;
  launch(kernel, large, 1e-3, 100);
  EXPECT_THAT(large.sampled, ElementsAre(7, 8, 9));
}

TEST_F(Sampling, BacksOffAfterAFailure) {
  SamplingPolicy::put_off(kernel, 10);
  launch(kernel, large, 1e-3, 100);
  EXPECT_THAT(large.sampled, ElementsAre(21));
  SamplingPolicy::give_up(kernel);
  launch(kernel, small, 1, 100);
  EXPECT_THAT(small.sampled, IsEmpty());
}

TEST_F(Sampling, TheWindowNeedsBothTheTimeAndTheProgramsWord) {
  start({.profile_from_start = false, .window_opens = 2, .window_closes = 5});
  fake_now = 3;
  EXPECT_FALSE(policy->in_window());
  policy->set_profiling(true);
  for (const auto& [time, is_open] : {std::pair{1.9, false}, {2.0, true}, {4.9, true}, {5.0, false}}) {
    fake_now = time;
    EXPECT_EQ(policy->in_window(), is_open) << time;
  }
}

}  // namespace
}  // namespace coalesce
