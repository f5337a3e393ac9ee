#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::FewerLiveValues& /*fix*/) {
  return {.reach = Reach::lines,
          .replay = nullptr,
          .change_workload = nullptr,
          .space = MemorySpace::local,
          .is_best_case = true};
}

template <>
FixWords words_of_kind(const common::FewerLiveValues& fix, const Places& places) {
  constexpr std::uint32_t most_registers = 255;
  if (places.language == Language::triton)
    return {"lower the block size, or raise num_warps, so that each thread holds fewer values"};
  if (places.language == Language::numba) return {"keep fewer values alive at once, or raise max_registers"};
  const std::string summary = "keep fewer values alive at once, also across calls that are not inlined";
  if (fix.registers >= most_registers) return {summary};
  return {.summary = summary + "; or allow more registers, if __launch_bounds__ or -maxrregcount caps them",
          .steps = {fmt::format(
              "kernel: for the most registers, give it __launch_bounds__({}, 1), and drop -maxrregcount",
              fix.block_threads)},
          .needs = fmt::format("no launch of it has over {} threads a block", fix.block_threads),
          .price = {"more registers per thread lower the occupancy"}};
}

}  // namespace coalesce
