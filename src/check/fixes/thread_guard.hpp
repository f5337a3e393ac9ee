// Stops the threads that a launch in other blocks has too many, where the kernel's own bounds checks are not
// shown to. The kernel gets the number of threads that the launch had as a parameter.
#pragma once

#include "check/fixes/solitary_kernel.hpp"

namespace check {

// "blockIdx.x * blockDim.x + threadIdx.x", where the block's x may have changed places with the axis
// `swapped`.
std::string position_text(std::size_t axis, std::size_t swapped = 0);
std::size_t axis_after_swap(std::size_t axis, std::size_t swapped);

// It holds nothing of the syntax tree.
class ThreadGuard {
 public:
  explicit ThreadGuard(const SolitaryKernel& kernel);

  bool can_serve(const std::vector<LaunchSite>& sites) const;
  // The test and the parameters. `edit_launch` adds the arguments.
  void add_to(common::TextEdits& edits, const std::vector<std::size_t>& axes, std::size_t swapped,
              const std::vector<LaunchSite>& sites) const;

 private:
  std::optional<std::set<Region>> parameter_ends_;  // none if it cannot be guarded
  std::array<std::string, 3> names_;
  common::TextEdit at_start_;  // of the kernel's body, with a line end and the indent
};

}  // namespace check
