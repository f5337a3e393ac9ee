#include <gmock/gmock.h>

#include <memory>
#include <set>

#include "collect/addresses/table_io.hpp"

namespace coalesce {
namespace {

// As the patch decides it.
bool is_counted(std::uint64_t block, const table::Header& header) {
  return table::counted_block(block >> header.block_shift, header.block_shift) == block;
}

TEST(AccessTable, TheHostCountsTheBlocksThatThePatchDoes) {
  for (const std::uint32_t blocks : {1U, 7U, 16384U, 16385U, 100'003U, 1U << 20U}) {
    const Launch launch{.grid = Dim3{blocks}, .block = {250}};
    const table::Header header = plan_table(launch, false);
    std::uint64_t counted = 0;
    for (std::uint64_t block = 0; block < blocks; ++block) counted += is_counted(block, header) ? 1 : 0;
    EXPECT_EQ(counted_warps(launch, header), 8 * counted) << blocks;
    EXPECT_EQ(counted == blocks, blocks <= 16384) << blocks;
    for (const std::uint64_t warp : header.watched)
      EXPECT_TRUE(warp / 8 < blocks && is_counted(warp / 8, header)) << blocks;
    EXPECT_EQ(counted_warps(launch, plan_table(launch, true)), 8ULL * blocks);
  }
}

TEST(AccessTable, SampledBlocksDoNotFallInOneColumn) {
  const table::Header header = plan_table({.grid = Dim3{64, 4096}, .block = {256}}, false);
  std::set<std::uint64_t> columns;
  for (std::uint64_t run = 0; run < 2048; ++run)
    columns.insert(table::counted_block(run, header.block_shift) % 64);
  EXPECT_EQ(columns.size(), 64);
}

TEST(AccessTable, WatchedWarpsArePreferredToTheEarliest) {
  const auto table = std::make_unique<table::Table>();
  table->header = {.requests_used = 3, .slots_used = 2};
  table->used_slots[0] = 40;
  table->used_slots[1] = 9;
  table->slots[40] = {.pc = 0x1090, .requests = 2, .sectors = 8, .kind = 1, .width = 4};
  table->slots[9] = {.pc = 0x1010, .requests = 1, .width = 8};
  table->requests[0] = {.warp = 0, .slot = 40, .active = 1};
  table->requests[1] = {.warp = 77, .slot = 40, .active = 1, .is_watched = 1, .addresses = {64, 999}};
  table->requests[2] = {.warp = 5, .slot = 9, .active = 1};
  const auto instructions = read_table(*table, 0x1000);
  ASSERT_EQ(instructions.size(), 2);
  EXPECT_EQ(instructions[0].requests.at(0).warp, 5);
  EXPECT_EQ(instructions[1].offset, 0x90);
  EXPECT_EQ(instructions[1].kind, AccessKind::store);
  ASSERT_EQ(instructions[1].requests.size(), 1);
  EXPECT_EQ(instructions[1].requests[0].addresses[0], 64);
  EXPECT_EQ(instructions[1].requests[0].addresses[1], 0);
}

}  // namespace
}  // namespace coalesce
