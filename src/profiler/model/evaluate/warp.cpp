#include "model/evaluate/warp.hpp"

#include "model/evaluate/frame.hpp"

namespace coalesce::model {
namespace {

std::uint32_t along(const Dim3& shape, unsigned axis) {
  return axis == 0 ? shape.x : axis == 1 ? shape.y : shape.z;
}

Value by_lane(const auto& function) {
  return {.lanes = for_lanes(function), .origin = {Origin::thread_index}};
}

}  // namespace

void Warp::run() {
  const LaneMask lanes =
      lanes_where([&](unsigned lane) { return first_thread + lane < evaluation.block.volume(); });
  Frame(*this).run({.lanes = lanes});
}

Value Warp::special(ptx::Special which) const {
  using enum ptx::Special;
  const Dim3& block = evaluation.block;
  const unsigned axis = static_cast<unsigned>(which) % 3;
  if (which == tid_x && block.x % warp_size == 0) {
    return by_lane([first = first_thread % block.x](unsigned lane) { return first + lane; });
  }
  if (which <= tid_z) {
    const unsigned below = axis == 0 ? 1 : axis == 1 ? block.x : block.x * block.y;
    return by_lane([&](unsigned lane) { return (first_thread + lane) / below % along(block, axis); });
  }
  if (which <= ntid_z) return exactly(along(block, axis));
  if (which <= ctaid_z) {
    Value index = exactly(along(block_index, axis));
    index.origin.traits = Origin::block_index;
    return index;
  }
  if (which <= nctaid_z) {
    return evaluation.grid ? exactly(along(*evaluation.grid, axis)) : same_in_all_lanes({Origin::grid_size});
  }
  switch (which) {
    case laneid: return by_lane([](unsigned lane) { return lane; });
    case lanemask_eq: return by_lane([](unsigned lane) { return 1U << lane; });
    case lanemask_lt: return by_lane([](unsigned lane) { return (1U << lane) - 1; });
    case lanemask_le: return by_lane([](unsigned lane) { return (2U << lane) - 1; });
    case lanemask_gt: return by_lane([](unsigned lane) { return ~((2U << lane) - 1); });
    case lanemask_ge: return by_lane([](unsigned lane) { return ~((1U << lane) - 1); });
    default: return same_in_all_lanes({Origin::unevaluated});  // %smid, %clock and the like
  }
}

}  // namespace coalesce::model
