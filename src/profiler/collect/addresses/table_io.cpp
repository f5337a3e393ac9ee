#include "collect/addresses/table_io.hpp"

#include <algorithm>
#include <map>

namespace coalesce {
namespace {

std::uint64_t counted_blocks(const Launch& launch, std::uint32_t shift) {
  const std::uint64_t blocks = launch.grid.value().volume();
  const std::uint64_t whole_runs = blocks >> shift;
  return whole_runs + (table::counted_block(whole_runs, shift) < blocks ? 1 : 0);
}

WarpRequest to_warp_request(const table::Request& kept) {
  WarpRequest request{.warp = kept.warp, .occurrence = kept.occurrence, .active = kept.active};
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (request.is_active(lane)) request.addresses[lane] = kept.addresses[lane];
  }
  return request;
}

}  // namespace

table::Header plan_table(const Launch& launch, bool all_blocks) {
  constexpr std::uint64_t warps_when_sampling = 1U << 14U;
  table::Header header{.warps_per_block = static_cast<std::uint32_t>(launch.warps_per_block())};
  const std::uint64_t warps = launch.grid.value().volume() * header.warps_per_block;
  if (!all_blocks && warps > most_counted_warps) {
    while (warps >> header.block_shift > warps_when_sampling) ++header.block_shift;
  }
  // Steps of the golden ratio spread the watched warps without falling in with a row length.
  const std::uint64_t blocks = counted_blocks(launch, header.block_shift);
  for (unsigned i = 0; i < table::watched_warps; ++i) {
    const double along = static_cast<double>((2 * i + 1) * 40503U % 65536U) / 65536;
    const auto run = static_cast<std::uint64_t>(along * static_cast<double>(blocks));
    header.watched[i] = table::counted_block(run, header.block_shift) * header.warps_per_block +
                        i % std::max(header.warps_per_block, 1U);
  }
  return header;
}

std::uint64_t counted_warps(const Launch& launch, const table::Header& header) {
  return counted_blocks(launch, header.block_shift) * header.warps_per_block;
}

std::vector<Instruction> read_table(const table::Table& table, std::uint64_t function_start) {
  std::map<std::uint32_t, std::vector<WarpRequest>> watched;
  std::map<std::uint32_t, std::vector<WarpRequest>> earliest;
  for (const auto& kept :
       std::span(table.requests, std::min(table.header.requests_used, table::request_count))) {
    (kept.is_watched != 0 ? watched : earliest)[kept.slot].push_back(to_warp_request(kept));
  }
  std::vector<Instruction> instructions;
  for (const std::uint16_t index : std::span(table.used_slots, table.header.slots_used)) {
    const table::Slot& slot = table.slots[index];
    Instruction& instruction = instructions.emplace_back(Instruction{
        .offset = slot.pc - function_start,
        .kind = static_cast<AccessKind>(slot.kind),
        .path = static_cast<AccessPath>(slot.path),
        .width = slot.width,
        .traffic = Traffic{slot.requests, slot.sectors, slot.bytes, slot.fewest_sectors},
        .requests = watched.contains(index) ? watched[index] : earliest[index],
    });
    std::ranges::sort(instruction.requests, {},
                      [](const WarpRequest& request) { return std::pair(request.warp, request.occurrence); });
  }
  std::ranges::sort(instructions, {}, &Instruction::offset);
  return instructions;
}

}  // namespace coalesce
