#include <gmock/gmock.h>

#include <bit>
#include <memory>
#include <random>
#include <set>

#include "collect/addresses/table_io.hpp"
#include "collect/monitor/pm_samples.hpp"

namespace coalesce {
namespace {

TEST(AccessTable, WatchedWarpsArePreferredToTheEarliest) {
  using table::Kept;
  const auto table = std::make_unique<table::Table>();
  table::Counts& counts = table->counts;
  counts.status = {.requests_used = 3};
  table->orders.slot_bits = 6;
  counts.slots[40] = {.key = 0x1090, .kind = 1, .width = 4};
  table->totals[40] = {{1, 8}};
  table->totals[64 + 40] = {{1, 4}};
  counts.slots[9] = {.key = 0x1010, .width = 8};
  table->requests[0] = {.warp = 0, .slot = 40, .active = 1};
  table->requests[1] = {.warp = 77, .slot = 40, .active = 1, .why = Kept::watched, .addresses = {64, 999}};
  table->requests[2] = {.warp = 5, .slot = 9, .active = 1};
  const auto instructions = read_table(*table, 0x1000)[MemorySpace::global];
  ASSERT_EQ(instructions.size(), 2);
  EXPECT_EQ(instructions[0].requests.at(0).warp, 5);
  EXPECT_EQ(instructions[1].offset, 0x90);
  EXPECT_EQ(instructions[1].kind, AccessKind::store);
  EXPECT_EQ(instructions[1].traffic.value().sectors, 12);
  ASSERT_EQ(instructions[1].requests.size(), 1);
  EXPECT_EQ(instructions[1].requests[0].addresses[0], 64);
  EXPECT_EQ(instructions[1].requests[0].addresses[1], 0);
}

TEST(AccessTable, TheFootprintIsWithinAFewPercentAtAnySize) {
  for (const std::uint64_t sectors : {0, 100, 5'000, 1'000'000}) {
    const auto table = std::make_unique<table::Table>();
    std::mt19937_64 hashes(sectors);
    for (std::uint64_t i = 0; i < sectors; ++i) {
      const std::uint64_t hash = hashes();
      unsigned& longest = table->counts.sketches[table::written_sectors][hash >> (64 - table::sketch_bits)];
      longest = std::max(longest, std::countl_zero(hash << table::sketch_bits) + 1U);
    }
    const auto bytes = static_cast<double>(32 * sectors);
    EXPECT_NEAR(static_cast<double>(footprint_of(*table, 1).written_bytes), bytes, 0.06 * bytes);
  }
}

TEST(AccessTable, TheFootprintOfAFewBlocksGrowsOnlyAsFarAsTheyReach) {
  const auto table = std::make_unique<table::Table>();
  table->orders.blocks.stride_bits = 10;
  table->orders.slot_bits = 1;
  std::ranges::fill(std::span(table->counts.sketches[table::read_sectors], 100), 1);
  const auto read_with_range = [&](std::uint64_t bytes) {
    for (const table::Count index : {0, 1}) {
      table->counts.slots[index] = {.key = 16 + 16 * index, .inverted_lowest = ~0ULL, .end = bytes};
      table->totals[index] = {{25, 100}};
    }
    return static_cast<double>(footprint_of(*table, 1024).read_bytes);
  };
  EXPECT_NEAR(read_with_range(1U << 30U), 3200 * 1024, 1e5);
  EXPECT_NEAR(read_with_range(100'000), 100'000, 2000);
}

// Four intervals of a 1 GHz GPU: all since the last stop, one before the launch, and two with it.
std::vector<PmSample> samples_around_a_launch() {
  const auto sample = [](double cycles, double instructions, double bytes) {
    return PmSample{{"gr__cycles_active.avg", cycles},
                    {"gr__cycles_elapsed.avg.per_second", 1e9},
                    {"sm__inst_executed_realtime.sum", instructions},
                    {"dram__bytes.sum", bytes}};
  };
  return {sample(9e9, 9e9, 9e9), sample(0, 0, 64), sample(4e5, 100, 3e8), sample(2e5, 50, 1e8)};
}

LaunchCounts counts_in(const std::vector<PmSample>& samples, const monitor::Stop& times, bool has_display) {
  PmSeries series;
  for (const PmSample& sample : samples) series.add(sample);
  return series.counts_of_launch(times, {.clock_hz = 1e9, .peak_dram_bytes_per_second = 1e12}, has_display);
}

LaunchCounts counts_in(const std::vector<PmSample>& samples, double seconds) {
  return counts_in(samples, {seconds, seconds}, false);
}

TEST(PmSamples, OnlyTheLaunchIsSummedAndAMissingMetricIsUnknown) {
  const HardwareCounts counts = counts_in(samples_around_a_launch(), 6e-4).counts.value();
  EXPECT_EQ(counts.dram_bytes, 4e8);
  EXPECT_EQ(counts.instructions, 150);
  EXPECT_FALSE(counts.l2_sectors);
}

TEST(PmSamples, WritesBeyondTheLaunchesOwnAreLeftOutUnderEitherName) {
  for (const char* name : {"dram__bytes_write.sum", "dram__bytes_op_write.sum"}) {
    std::vector<PmSample> samples = samples_around_a_launch();
    for (PmSample& sample : samples) sample[name] = 2e7;
    EXPECT_EQ(counts_in(samples, {6e-4, 6e-4, 1e7}, false).counts.value().dram_bytes, 3.7e8);
  }
}

TEST(PmSamples, AClockAboveTheRatedOneIsNoOtherProcess) {
  std::vector<PmSample> samples = samples_around_a_launch();
  EXPECT_TRUE(counts_in(samples, 4.5e-4).saw_other_kernels);
  samples[3]["gr__cycles_elapsed.avg.per_second"] = 1.35e9;
  samples[3]["sm__cycles_elapsed.avg.per_second"] = 1.5e9;
  EXPECT_EQ(counts_in(samples, 4.5e-4).counts.value().clock_hz, 1.5e9);
  for (PmSample& sample : samples) sample.erase("gr__cycles_elapsed.avg.per_second");
  EXPECT_TRUE(counts_in(samples, 4.5e-4).counts);
}

TEST(PmSamples, WhatADisplayReadsIsTakenOff) {
  std::vector<PmSample> samples = samples_around_a_launch();
  for (PmSample& sample : samples) sample["dram__bytes.sum"] += 5e6;
  EXPECT_NEAR(counts_in(samples, {6e-4, 6e-4}, true).counts.value().dram_bytes.value(), 4e8, 200);
  EXPECT_FALSE(counts_in(samples, {6e-4, 6e-4}, false).counts);
}

TEST(PmSamples, AnotherProcessesWorkSpoilsTheCounts) {
  std::vector<PmSample> samples = samples_around_a_launch();
  const LaunchCounts too_busy = counts_in(samples, 3e-4);
  EXPECT_TRUE(too_busy.saw_other_kernels && !too_busy.counts);
  samples[3]["dram__bytes.sum"] = 1e9;
  EXPECT_FALSE(counts_in(samples, 6e-4).counts);
  samples[3]["dram__bytes.sum"] = 0;
  samples[1]["dram__bytes.sum"] = 1e8;
  const LaunchCounts beside_a_copy = counts_in(samples, 6e-4);
  EXPECT_TRUE(!beside_a_copy.saw_other_kernels && !beside_a_copy.counts);
  samples[1]["sm__inst_executed_realtime.sum"] = 1;
  EXPECT_TRUE(counts_in(samples, 6e-4).saw_other_kernels);
}

}  // namespace
}  // namespace coalesce
