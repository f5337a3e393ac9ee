#include "collect/addresses/scout_plan.hpp"

#include <gmock/gmock.h>

#include <set>

namespace coalesce {
namespace {

// A kernel whose warps each make so many requests, at a microsecond each.
struct PlannedKernel {
  ScoutFindings run(const ScoutPass& pass) {
    passes.push_back(pass);
    const bool is_stuck = is_stuck_with && is_stuck_with(pass);
    const double needed = 1e-6 * (global_requests + (pass.counts_other_spaces ? shared_requests : 0));
    const double share = is_stuck ? 0 : std::min(1.0, pass.seconds / needed);
    const auto warps = static_cast<double>(pass.units() * brief.warps_per_unit);
    const auto made = [&](std::uint64_t offset, double requests) {
      return Instruction{.offset = offset, .traffic = Traffic{static_cast<std::uint64_t>(requests * warps)}};
    };
    ScoutFindings found{.footprint = {.written_bytes = written_bytes},
                        .units = pass.units(),
                        .stops = share < 1 ? unsigned{table::deadline} : 0U,
                        .seconds = share < 1 ? pass.seconds : needed};
    found.instructions[MemorySpace::global] = {made(0, share * global_requests),
                                               made(16, is_stuck ? 1e6 * pass.seconds : 0)};
    if (pass.counts_other_spaces)
      found.instructions[MemorySpace::shared] = {made(32, share * shared_requests)};
    seconds += found.seconds;
    return found;
  }

  ScoutFindings scout() {
    return send_scouts(brief, [this](const ScoutPass& pass) { return run(pass); });
  }

  double global_requests = 2;
  double shared_requests = 0;
  std::uint64_t written_bytes = 0;
  ScoutBrief brief{.units = 65'536,
                   .warps_per_unit = 8,
                   .resident_units = 1056,
                   .multiprocessors = 132,
                   .kept_log_sectors = 100'000,
                   .most_log_sectors = 6'000'000,
                   .polls = {16}};
  std::function<bool(const ScoutPass&)> is_stuck_with;
  std::vector<ScoutPass> passes;
  double seconds = 0;
};

TEST(ScoutPlan, TheBlocksAreSpreadOverTheGridAndItsColumnsAndTheHostKnowsTheirNumber) {
  for (const std::uint64_t units : {64 * 512, 100'003}) {
    const ScoutPass pass{.end = units, .stride_bits = 10};
    std::set<std::uint64_t> chosen, eighths_of_a_row;
    for (std::uint64_t unit = 0; unit < units + 2000; ++unit) {
      if (pass.blocks_of(0).has(unit)) eighths_of_a_row.insert(*chosen.insert(unit).first % 64 / 8);
    }
    EXPECT_EQ(chosen.size(), pass.units());
    EXPECT_GT(*chosen.rbegin(), units - 2048);
    EXPECT_EQ(eighths_of_a_row.size(), 8);
  }
}

TEST(ScoutPlan, AShortLaunchHasEveryBlockCountedEvenIfOneLogCannotHoldItsWrites) {
  PlannedKernel kernel{.written_bytes = 256U << 20U};
  EXPECT_EQ(kernel.scout().units, 65'536);
  EXPECT_GT(kernel.passes.back().parts, 1);
  EXPECT_LE(kernel.passes.back().log_sectors, kernel.brief.most_log_sectors);
}

TEST(ScoutPlan, NoLaunchCostsMoreThanTheDeadline) {
  for (const double requests : {1.0, 1e2, 1e4, 1e5, 1e8}) {
    for (const bool may_poll : {false, true}) {
      PlannedKernel kernel{requests, 10 * requests};
      kernel.brief.has_other_spaces = true;
      kernel.brief.may_poll = may_poll;
      EXPECT_FALSE(kernel.scout().waits);
      EXPECT_LE(kernel.seconds, 1.001 * scout_deadline_seconds) << requests;
    }
  }
}

TEST(ScoutPlan, GlobalAccessesAreCountedToTheEndWhereSharedOnesAreTooMany) {
  PlannedKernel kernel{1e4, 1e6};
  kernel.brief.has_other_spaces = true;
  const ScoutFindings found = kernel.scout();
  EXPECT_EQ(found.stops, 0);
  const auto shared =
      static_cast<double>(found.instructions[MemorySpace::shared].at(0).traffic.value().requests);
  EXPECT_NEAR(shared / static_cast<double>(8 * found.units), 1e6, 1e4);
}

TEST(ScoutPlan, BlocksThatWaitForEarlierOnesGetThoseAndOnlyAWholeGridIsSaidToWait) {
  PlannedKernel scan{500};
  scan.brief.may_poll = true;
  scan.is_stuck_with = [](const ScoutPass& pass) { return pass.stride_bits > 0; };
  const ScoutFindings found = scan.scout();
  EXPECT_EQ(std::tuple(found.stops, found.waits), std::tuple(0, false));
  scan.is_stuck_with = [](const ScoutPass&) { return true; };
  EXPECT_TRUE(scan.scout().waits);
  EXPECT_EQ(scan.passes.back().units(), 65'536);
}

}  // namespace
}  // namespace coalesce
