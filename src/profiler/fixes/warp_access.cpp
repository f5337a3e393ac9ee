#include "analysis/access/warp_cooperation.hpp"
#include "fixes/parts/kind.hpp"

namespace coalesce {
namespace {

void add_shuffles(const WorkloadChange& change) {
  constexpr double instructions_a_shuffle = 4;
  change.fixed.other.wavefronts += change.changed_bytes / common::line_bytes;
  change.fixed.instructions += instructions_a_shuffle * change.changed_bytes / common::line_bytes;
}

}  // namespace

template <>
Behaviour behaviour_of_kind(const common::WarpAccess& /*fix*/) {
  const auto replay = [](const Evidence& launch, const AccessGroup& group) {
    return warp_cooperates(launch.profile.launch, group) ? by_whole_warp(group) : PlanAfter{};
  };
  return {.reach = Reach::lines, .replay = replay, .change_workload = add_shuffles, .exchanges_loads = true};
}

template <>
FixWords words_of_kind(const common::WarpAccess& fix, const Places& places) {
  FixWords words{
      .summary = "let each warp load and store its 32 elements together",
      .steps = {fmt::format("access: at {}, copy each {} of {} with aligned::warp_load, work on "
                            "the copy, and put it back with aligned::warp_store if it changed",
                            lines_text(fix), name_or(fix.type, "struct"), arrays_text(places)),
                "index: pass the index and the array's length; these calls check that bound, and "
                "all other work and conditions keep their guards"},
      .needs = "nothing else writes to an element between its load and its store",
      .price =
          {"it helps only where all 32 lanes reach the access together; the data's layout does not change"},
      .name = "warp access to " + subject_of(fix)};
  add_sketch(words, R"(
#include <aligned/warp_access.hpp>
__global__ void example(Example* items, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Example item = aligned::warp_load(items, i, count);
  item.x += item.y;
  aligned::warp_store(items, i, count, item);
})");
  return words;
}

}  // namespace coalesce
