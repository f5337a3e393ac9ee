#include <algorithm>

#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::ReduceInWarp& /*fix*/) {
  const auto take_fewer_turns = [](const WorkloadChange& change) {
    change.fixed.atomics.bank_turns *=
        change.fixed.other.atomic_updates / std::max(change.now.other.atomic_updates, 1.0);
  };
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = take_fewer_turns};
}

template <>
FixWords words_of_kind(const common::ReduceInWarp& fix, const Places& places) {
  FixWords words{"combine the lanes' values first, so that a warp updates each address once"};
  words.name = "atomics combined in the warp at " + place_of(fix);
  if (places.swap_loop) {
    words.summary = "replace the loop of atomicCAS, which retries whenever another thread comes first";
    words.steps = {
        fmt::format("atomic: if the loop at {} adds, call aligned::warp_atomic_add once in its place, or "
                    "atomicAdd if the old value is needed; "
                    "both take doubles, and a limit can be checked on the value that atomicAdd returns",
                    lines_text({{{places.swap_loop->file, places.swap_loop->line}}})),
        "otherwise: put aligned::warp_combine_min or warp_combine_max before a loop that keeps the least or "
        "greatest"};
    return words;
  }
  if (!fix.is_sum) {
    words.steps = {
        fmt::format("atomic: at {}, call aligned::warp_atomic_min or warp_atomic_max; put "
                    "aligned::warp_combine_min or warp_combine_max before an atomic function of your own",
                    lines_text(fix))};
    return words;
  }
  words.steps = {fmt::format(
      "atomic: at {}, call aligned::warp_atomic_add in place of atomicAdd, with the same arguments",
      lines_text(fix))};
  words.price = {"if the sums are floating-point, they round differently"};
  add_sketch(words, R"(
#include <aligned/warp_atomic.hpp>
__global__ void example(const int* keys, int* sums, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) aligned::warp_atomic_add(&sums[keys[i]], i);
})");
  return words;
}

}  // namespace coalesce
