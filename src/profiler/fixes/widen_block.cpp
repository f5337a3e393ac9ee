#include "analysis/access/thread_plans.hpp"
#include "fixes/parts/kind.hpp"

namespace coalesce {
namespace {

constexpr const char* ignores_shape =
    "no shared array, barrier or warp operation relies on the block's shape";

// The checker may keep a block's height, where that makes the smaller edit.
std::string name_of_block(const common::WidenBlock& fix) {
  if (fix.block_x % warp_size != 0 && fix.block_y > 1)
    return fmt::format("blocks of {} x {} threads", fix.block_x, fix.block_y);
  return fmt::format("blocks {} threads wide", fix.block_x);
}

// The launch keeps its threads, so the steps can give its numbers.
FixWords with_another_size(const common::WidenBlock& fix, const Places& places, const OldLaunch& old) {
  const std::uint64_t wide = std::uint64_t{old.grid.x} * old.block.x,
                      tall = std::uint64_t{old.grid.y} * old.block.y;
  const bool is_flat = tall == 1;
  const auto size_text = [&](std::uint64_t x, std::uint64_t y, std::uint64_t z) {
    if (old.block.z > 1) return fmt::format("{} x {} x {}", x, y, z);
    return is_flat ? std::to_string(x) : fmt::format("{} x {}", x, y);
  };
  const std::string block = size_text(fix.block_x, fix.block_y, 1);
  const char* likewise = is_flat ? "" : ", and likewise in y";
  const std::string index =
      old.has_global_index ? fmt::format("index: {} can stay as it is", thread_indices_text(places))
      : old.block.volume() == 1
          ? fmt::format("index: use blockIdx.x * blockDim.x + threadIdx.x in place of blockIdx.x{}", likewise)
          : fmt::format(
                "index: compute t = blockIdx.x * blockDim.x + threadIdx.x, and use t / {0} in place of "
                "blockIdx.x, t % {0} of threadIdx.x and {0} of blockDim.x{1}",
                old.block.x, likewise);
  return {
      .summary = fmt::format("run the same threads in blocks of {}", block),
      .steps = {fmt::format(
                    "launch: use blocks of {} threads in place of {}, and divide the number of threads by "
                    "that, rounding up: here a grid of {}",
                    block, size_text(old.block.x, old.block.y, old.block.z),
                    size_text((wide + fix.block_x - 1) / fix.block_x, (tall + fix.block_y - 1) / fix.block_y,
                              std::uint64_t{old.grid.z} * old.block.z)),
                index + "; threads that the rounding adds must return at once",
                "grid: if it is larger than the data, so that most threads return at once, shrink it first"},
      .needs = ignores_shape,
      .name = name_of_block(fix)};
}

}  // namespace

template <>
Behaviour behaviour_of_kind(const common::WidenBlock& fix) {
  const auto replay = [](const Evidence& launch, const AccessGroup& group) {
    return with_warps_along(false, launch.profile.launch, group);
  };
  return {.reach = Reach::threads,
          .replay = replay,
          .change_workload = scale_with_warps,
          .block_threads = fix.block_x * fix.block_y};
}

template <>
FixWords words_of_kind(const common::WidenBlock& fix, const Places& places) {
  if (places.launch) return with_another_size(fix, places, *places.launch);
  FixWords words{.summary = "make the block wider in x, so that a warp stays in one row",
                 .steps = {fmt::format("launch: use blocks of {} x {} threads, and a grid that covers the "
                                       "same elements, at every launch of the kernel",
                                       fix.block_x, fix.block_y),
                           fmt::format("index: {} must use blockDim, and be checked against the bounds",
                                       thread_indices_text(places))},
                 .needs = ignores_shape,
                 .name = name_of_block(fix)};
  add_block_sketch(words);
  return words;
}

}  // namespace coalesce
