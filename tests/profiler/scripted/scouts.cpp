// What instrumented code and the collector's own kernels do on the scripted GPU.

#include <algorithm>
#include <bit>
#include <span>

#include "profiler/scripted/gpu.hpp"

namespace scripted {

using namespace coalesce::table;

// Each write takes the log's next free place, which is all that undoing it needs.
bool Gpu::save(unsigned* address) {
  const auto at = reinterpret_cast<std::uint64_t>(address);
  const Orders& orders = table_->orders;
  if (std::ranges::none_of(std::span(orders.writable, orders.writable_count),
                           [&](const Range& range) { return at - range.base < range.bytes; })) {
    table_->progress.stops |= forbidden_write;
    table_->progress.forbidden_address = at;
    return false;
  }
  const auto place = std::find(orders.log.keys, orders.log.keys + orders.log.capacity, 0) - orders.log.keys;
  orders.log.keys[place] = at;
  orders.log.contents[place].words[0] = *address;
  return true;
}

CUresult Gpu::undo(void** arguments) {
  const UndoLog& log = *static_cast<const UndoLog*>(arguments[0]);
  if (code.front().operation() == coalesce::Operation::exit && std::exchange(is_scout_running_, false))
    ++halts;
  for (unsigned place = 0; place < log.capacity && log.keys[place] != 0; ++place)
    *reinterpret_cast<unsigned*>(std::exchange(log.keys[place], 0)) = log.contents[place].words[0];
  return fault_;
}

void Gpu::run_scout(Kernel& kernel, unsigned* data, unsigned blocks) {
  const Orders& orders = table_->orders;
  Count warps = 0;
  for (unsigned block = 0; block < blocks; ++block)
    warps += orders.blocks.has(block) ? orders.warps_per_block : 0;
  longest_scout_seconds = std::max(longest_scout_seconds, 1e-9 * static_cast<double>(orders.nanoseconds));
  const auto count = [&](unsigned index, std::uint64_t offset, std::uint8_t kind, Count requests) {
    Slot& slot = table_->counts.slots[index];
    slot.key = function_start + offset;
    slot.kind = kind;
    slot.width = 4;
    slot.inverted_lowest = ~Count{0};
    slot.end = kernel.read_bytes;
    for (const auto& [total, each] :
         {std::pair{coalesce::table::requests, 1}, {cost, 8}, {least_cost, 4}, {bytes, 128}})
      table_->totals[index].of[total] += each * requests;
  };
  if (kernel.waits_for_host) {
    count(1, poll_offset, 0, orders.nanoseconds);
    table_->progress.stops |= deadline;
    return;
  }
  table_->progress.ends_at = orders.nanoseconds;
  is_scout_running_ = kernel.loops_unseen;
  count(0, store_offset, 1, warps * kernel.stores_per_warp);
  constexpr unsigned sketch_bytes = 2 * sketch_registers * 32;
  std::ranges::fill(table_->counts.sketches[read_sectors], std::bit_width(kernel.read_bytes / sketch_bytes));
  if (orders.log.capacity < kernel.log_sectors) table_->progress.stops |= log_full;
  if (static_cast<double>(orders.nanoseconds) < 1e9 * kernel.scout_seconds)
    table_->progress.stops |= deadline;
  if (!save(data)) return;
  *data = *data * 3 + kernel.tag;
  if (kernel.also_increments != nullptr && save(kernel.also_increments)) ++*kernel.also_increments;
}

}  // namespace scripted
