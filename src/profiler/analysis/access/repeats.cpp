#include "analysis/access/repeats.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

namespace coalesce {
namespace {

// A thread must come back to an address this often, and the values must fit in its registers.
constexpr double fewest_returns = 4;
constexpr std::uint64_t most_bytes_in_registers = 64;  // a thread

bool is_in_loop(const Instruction* instruction) {
  return std::ranges::any_of(instruction->requests,
                             [](const WarpRequest& request) { return request.occurrence > 0; });
}

// Under a condition, other lanes may be active in each round. Their addresses then lie in one row.
bool stays_in_place(const Instruction& instruction, std::uint64_t element_bytes) {
  std::map<std::pair<std::uint64_t, unsigned>, std::uint64_t> by_thread;
  std::map<std::uint64_t, std::uint64_t> row_by_warp;
  bool has_repeated = false, is_one_row = true;
  for (const WarpRequest& request : instruction.requests) {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      if (!request.is_active(lane)) continue;
      const std::uint64_t address = request.addresses[lane], row = address - lane * element_bytes;
      const auto [earlier, is_new] = by_thread.try_emplace({request.warp, lane}, address);
      if (earlier->second != address) return false;
      has_repeated |= !is_new;
      is_one_row &= row_by_warp.try_emplace(request.warp, row).first->second == row;
    }
  }
  return has_repeated || is_one_row;
}

bool stays_in_place(const AccessGroup& group) {
  return std::ranges::all_of(group.instructions, [&](const Instruction* each) {
    return !is_in_loop(each) || stays_in_place(*each, group.element_bytes);
  });
}

bool repeats(const Evidence& launch, const AccessGroup& group) {
  const double once =
      launch.working_share * static_cast<double>(launch.profile.counted_warps * group.spans.size());
  return group.kind != AccessKind::atomic && !launch.is_on_heap(group) &&
         static_cast<double>(group.traffic.requests) >= fewest_returns * once &&
         std::ranges::any_of(group.instructions, is_in_loop) && stays_in_place(group);
}

}  // namespace

std::vector<const AccessGroup*> repeated_groups(const Evidence& launch) {
  std::vector<const AccessGroup*> repeated;
  std::set<std::uint64_t> written_elsewhere;
  bool stores_in_loop = false;
  for (const AccessGroup& group : launch.groups) {
    const bool writes_in_loop =
        group.kind != AccessKind::load && std::ranges::any_of(group.instructions, is_in_loop);
    stores_in_loop |= writes_in_loop;
    if (repeats(launch, group)) {
      repeated.push_back(&group);
    } else if (writes_in_loop && (group.kind == AccessKind::atomic || !stays_in_place(group))) {
      written_elsewhere.insert(group.pointee.start);
    }
  }
  // Where the loop writes other parts of the same array, the overlap may be real.
  std::erase_if(repeated,
                [&](const AccessGroup* group) { return written_elsewhere.contains(group->pointee.start); });
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> held;
  for (const AccessGroup* group : repeated) {
    const WarpRequest& first = group->elements.front();
    const auto lane = static_cast<std::uint64_t>(std::countr_zero(first.active));
    held[{first.warp, first_address(first) - lane * group->element_bytes}] = bytes_of(group->spans);
  }
  std::uint64_t bytes = 0;
  for (const auto& [place, size] : held) bytes += size;
  if (!stores_in_loop || bytes > most_bytes_in_registers) repeated.clear();
  return repeated;
}

}  // namespace coalesce
