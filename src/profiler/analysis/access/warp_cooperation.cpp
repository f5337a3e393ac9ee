#include "analysis/access/warp_cooperation.hpp"

#include <aligned/detail/warp_choice.hpp>
#include <cmath>

#include "analysis/results/user_line.hpp"

namespace coalesce {
namespace {

constexpr std::size_t narrowest_shuffle = 4;  // bytes

// The count that the call would be given: a gather's table, or as far as the loop goes.
double array_length(const AccessGroup& group) {
  const auto& allocation = group.instructions.front()->allocation;
  const double bytes = !lanes_are_consecutive(group) && allocation
                           ? static_cast<double>(allocation->bytes)
                           : group.rounds * std::abs(static_cast<double>(group.round_step));
  return bytes / static_cast<double>(group.element_bytes);
}

}  // namespace

bool is_inside_warp_access(const AccessGroup& group) {
  return passes_through(group.instructions.front()->source, "aligned/warp_access.hpp");
}

bool warp_cooperates(const Launch& launch, const AccessGroup& group) {
  namespace header = aligned::detail;
  const header::warp_choice choice{group.element_bytes, group.widest_seen};
  const bool is_load = group.kind == AccessKind::load;
  const bool suits_elements = lanes_are_consecutive(group) ? choice.is_single() || choice.is_worth_shuffling()
                                                           : is_load && choice.is_worth_gathering() &&
                                                                 choice.wide() >= narrowest_shuffle;
  const std::uint64_t warps = launch.grid.value_or(Dim3{}).volume() * launch.warps_per_block();
  const std::uint64_t most_waiting =
      choice.most_waiting_warps(is_load ? header::plain_load_passes : header::plain_store_passes);
  const bool waits_anyway =
      choice.is_worth_shuffling() && warps <= most_waiting * group.multiprocessors &&
      array_length(group) >= static_cast<double>(header::fewest_loop_rounds * warps * warp_size);
  return group.kind != AccessKind::atomic && suits_elements && !choice.is_left_plain(is_load) &&
         !waits_anyway && !is_inside_warp_access(group);
}

}  // namespace coalesce
