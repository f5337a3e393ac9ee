#include "model/evaluate/block_runner.hpp"

namespace coalesce::model {

void BlockRunner::run_warp(const Dim3& index, unsigned warp) {
  if (must_stop()) return;
  const Dim3 grid = evaluation_.grid.value_or(Dim3{assumed_extent, assumed_extent, assumed_extent});
  const std::uint64_t block = index.x + grid.x * (index.y + std::uint64_t{grid.y} * index.z);
  // The report is shown the first warp, and one other, of the first few blocks.
  const bool is_shown = is_frugal_ ? blocks_run_ < 2 && warp == 0
                                   : blocks_run_ < 3 && (warp == 0 || warp == (2 * blocks_run_ + 1) % warps_);
  evaluation_.tally.start_warp(block * warps_ + warp, is_shown);
  Warp{evaluation_, index, warp * warp_size}.run();
}

BlockResult BlockRunner::operator()(const Dim3& index) {
  const std::uint64_t steps_before = evaluation_.steps;
  run_warp(index, 0);
  if (warps_ > 1) run_warp(index, warps_ - 1);
  std::vector<Traffic> traffic = evaluation_.tally.take_traffic();
  if (is_frugal_ && blocks_run_ > 0 && traffic == first_blocks_ends_) {
    traffic = first_blocks_whole_;
  } else {
    if (blocks_run_ == 0) first_blocks_ends_ = traffic;
    for (unsigned warp = 1; warp + 1 < warps_; ++warp) run_warp(index, warp);
    const std::vector<Traffic> middle = evaluation_.tally.take_traffic();
    for (std::size_t site = 0; site < traffic.size(); ++site) traffic[site] += middle[site];
    if (blocks_run_ == 0) first_blocks_whole_ = traffic;
  }
  ++blocks_run_;
  return {std::move(traffic), evaluation_.steps - steps_before, must_stop()};
}

}  // namespace coalesce::model
