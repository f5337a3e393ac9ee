#include <algorithm>

#include "analysis/access/thread_plans.hpp"
#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::MorePerThread& fix) {
  const auto replay = [count = fix.count](const Evidence& /*launch*/, const AccessGroup& group) {
    const std::uint64_t width =
        std::min<std::uint64_t>(count * group.element_bytes, common::portable_widest_access);
    return PlanAfter{{AccessPlan{{stepping_lanes(0, static_cast<std::int64_t>(width))}, {{0, width}}}}};
  };
  const double kept = 1 / static_cast<double>(fix.count);
  const auto index_less = [kept](const WorkloadChange& change) {
    constexpr double instructions_an_index = 10;
    const double instructions = change.now.instructions;
    // The arithmetic for each element stays.
    change.fixed.instructions = std::max(
        kept * instructions, instructions - (1 - kept) * instructions_an_index * change.now.requests());
    change.fixed.waits = change.fixed.waits * kept;
  };
  // An element-wise loop comes with a grid that needs only one round of it. Any other loop stays as it is.
  const auto thread_factor = [kept, is_element_wise = fix.is_element_wise](const ReplayedLaunch& launch) {
    double rounds = 1;
    for (const ReplayedGroup& each : launch.groups) {
      if (is_element_wise && each.is_changed) rounds = std::max(rounds, each.group->rounds);
    }
    return rounds * kept;
  };
  return {.reach = Reach::lines,
          .replay = replay,
          .change_workload = index_less,
          .thread_factor = thread_factor,
          .joins_threads = true};
}

template <>
FixWords words_of_kind(const common::MorePerThread& fix, const Places& places) {
  if (places.language == Language::triton)
    return {"raise the block size, or lower num_warps, until each thread has 16 bytes"};
  const std::uint64_t bytes = fix.count * fix.element_bytes;
  FixWords words{
      fmt::format("let each thread take {} elements, in one access of {} bytes", fix.count, bytes)};
  words.name = fmt::format("several elements a thread at {}", place_of(fix));
  if (fix.is_element_wise) {
    add_elementwise(words, fix, places);
  } else {
    words.steps = {
        fmt::format(
            "access: at {}, move {} neighbouring elements of {} at once, through a vector type or a struct "
            "with alignas({}), and do the work of each in turn",
            lines_text(fix), fix.count, arrays_text(places), bytes),
        fmt::format(
            "index: let the thread's index, and the step of its loop, count groups of {} elements; without "
            "a loop, launch that many times fewer threads",
            fix.count)};
    words.needs =
        "no other thread relies on which element a thread has, as through a shuffle or shared memory";
    words.price = {fmt::format(
        "each access must start on a multiple of {} bytes, and a row's last elements need scalar accesses",
        bytes)};
  }
  return words;
}

}  // namespace coalesce
