#include "collect/addresses/scout_plan.hpp"

#include <gmock/gmock.h>

#include <set>

#include "collect/addresses/scout_profile.hpp"
#include "recording/finished_share.hpp"

namespace coalesce {
namespace {

// A kernel whose warps each make so many requests, at a microsecond each.
struct PlannedKernel {
  ScoutFindings run(const ScoutPass& pass) {
    passes.push_back(pass);
    const bool is_stuck = is_stuck_with && is_stuck_with(pass);
    const double loads = pass.skipped_loads.empty() ? global_requests : 0;
    const double needed = 1e-6 * (loads + (pass.counts_other_spaces ? shared_requests : 0));
    const double share = is_stuck ? 0 : std::min(1.0, pass.seconds / needed);
    const auto warps = static_cast<double>(pass.units() * brief.warps_per_unit);
    const auto made = [&](std::uint64_t offset, double requests) {
      return Instruction{.offset = offset, .traffic = Traffic{static_cast<std::uint64_t>(requests * warps)}};
    };
    ScoutFindings found{.footprint = {.written_bytes = written_bytes},
                        .units = pass.units(),
                        .stops = share < 1 ? unsigned{table::deadline} : 0U,
                        .seconds = share < 1 ? pass.seconds : needed};
    found.instructions[MemorySpace::global] = {made(0, share * loads),
                                               made(16, is_stuck ? 1e6 * pass.seconds : 0)};
    if (share == 1 && !brief.writes.empty()) {
      found.instructions[MemorySpace::global].push_back(made(brief.writes.front(), 1));
      found.instructions[MemorySpace::global].back().kind = AccessKind::store;
    }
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
    std::set<std::uint64_t> chosen, columns;
    for (std::uint64_t unit = 0; unit < units + 2000; ++unit) {
      if (pass.blocks_of(0).has(unit)) columns.insert(*chosen.insert(unit).first % 64);
    }
    EXPECT_EQ(chosen.size(), pass.units());
    EXPECT_GT(*chosen.rbegin(), units - 2048);
    EXPECT_EQ(columns.size(), std::min<std::size_t>(chosen.size(), 64));
  }
}

TEST(ScoutPlan, RowsOfAPowerOfTwoDoNotKeepTheBlocksInAFewColumns) {
  for (std::uint32_t bits = 1; bits <= 12; ++bits) {
    for (const std::uint64_t row : {4, 16, 64, 256}) {
      const table::Blocks blocks{.stride_bits = bits};
      std::set<std::uint64_t> columns;
      for (std::uint64_t stretch = 0; stretch < 8 * row; ++stretch)
        columns.insert(blocks.unit_in(stretch) % row);
      EXPECT_EQ(columns.size(), row) << bits << " " << row;
    }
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
      kernel.brief.writes = {48};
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

TEST(ScoutPlan, AStoreAfterALongLoopIsReachedWithoutTheLoadsButWithThePolls) {
  PlannedKernel kernel{1e7};
  kernel.brief.writes = {48};
  const ScoutFindings found = kernel.scout();
  EXPECT_THAT(kernel.passes.back().skipped_loads, testing::ElementsAre(0));
  EXPECT_THAT(found.finished, testing::ElementsAre(48));
  EXPECT_EQ(found.stops, table::deadline);
  EXPECT_GT(found.instructions[MemorySpace::global].front().traffic.value().requests, 0);
  EXPECT_EQ(found.instructions[MemorySpace::global].back().traffic.value().requests, 8 * found.units);
}

TEST(ScoutProfile, AStoreThatWasCountedToTheEndShrinksToTheRestsShareAndKeepsItsEfficiency) {
  AccessProfile profile{
      .launch = {.grid = Dim3{10}, .block = {32}},
      .counted_warps = 10,
      .native = NativeLaunch{.counts = HardwareCounts{.l1_wavefronts = 1e7, .instructions = 1e12}},
      .why_stopped = "it reached its deadline"};
  profile.global() = {
      {.traffic = Traffic{.requests = 100'000}},
      {.offset = 16, .traffic = Traffic{.requests = 1000, .sectors = 4850, .bytes = 128'000}}};
  shrink_to_finished_share(profile, {16});
  const Traffic store = profile.global().back().traffic.value();
  EXPECT_EQ(profile.global().front().traffic.value().requests, 100'000);
  EXPECT_EQ(store.requests, 10);
  EXPECT_NEAR(static_cast<double>(store.bytes) / static_cast<double>(store.sectors), 128'000.0 / 4850, 0.01);
}

TEST(ScoutProfile, ALaunchOnlyStreamsIfItsDataIsLargeAndDenseAndItDoesLittleElse) {
  const auto streams = [](std::uint64_t mebibytes, std::uint64_t stride, std::uint64_t offset,
                          const KernelCode& code) {
    const std::uint64_t bytes = mebibytes << 20U;
    WarpRequest request{.active = ~0U};
    for (unsigned lane = 0; lane < warp_size; ++lane) request.addresses[lane] = lane * stride;
    AccessProfile profile{.counted_warps = bytes / 128, .footprint = Footprint{.read_bytes = bytes}};
    profile.global() = {
        {.offset = offset, .traffic = Traffic{bytes / 128, bytes / 32}, .requests = {request}}};
    return only_streams(profile, code, 1, 50U << 20U);
  };
  EXPECT_TRUE(streams(256, 4, 160, {}));
  EXPECT_FALSE(streams(64, 4, 160, {}));
  EXPECT_FALSE(streams(256, 4096, 160, {}));
  EXPECT_FALSE(streams(256, 4, 1600, {}));
  EXPECT_FALSE(streams(256, 4, 160, {.has_unseen_loops = true}));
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
