// How a kernel whose warps take the place of its threads is launched, and how a warp learns whose place it
// has.
#pragma once

#include "check/fixes/kernel_text.hpp"
#include "check/fixes/solitary_kernel.hpp"

namespace check {

enum class WarpNumbering : std::uint8_t {
  by_position,  // the kernel needs only that, so its blocks may be any
  over_grid,    // it runs as one block, whose threads become the warps of a whole grid
  by_block,     // each block has so few threads that it can have a warp for each
};

// The best first. Only the launches show which of them can serve.
std::vector<WarpNumbering> warp_numberings_for(const AxisUse& x);

void count_warps_for_threads(KernelText& text, const AxisUse& x, WarpNumbering numbering);
void launch_warps_for_threads(SolitaryKernel& kernel, const AxisUse& x, WarpNumbering numbering,
                              FixPlan& plan);

}  // namespace check
