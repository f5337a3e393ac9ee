#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::OneAccess& fix) {
  const auto replay = [size = fix.size](const Evidence& /*launch*/, const AccessGroup& group) {
    return PlanAfter{{AccessPlan{group.elements, {{0, size}}}}, 1};
  };
  return {.reach = Reach::lines, .replay = replay, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::OneAccess& fix, const Places& places) {
  const std::uint64_t bytes = fix.size / fix.count;
  FixWords words{
      .summary = fmt::format("load and store each thread's {} elements in one access of {} bytes", fix.count,
                             fix.size),
      .steps = {fmt::format("access: at {}, copy the thread's {} elements of {} with one aligned::load, work "
                            "on the copy, and put it back with aligned::store if it changed",
                            lines_text(fix), fix.count, arrays_text(places))},
      .needs = fmt::format("in every launch, each thread has all {} elements to itself or only reads them, "
                           "and the first lies at a multiple of {} bytes",
                           fix.count, fix.size)};
  const char* type = bytes == 1 ? "char" : bytes == 2 ? "short" : bytes == 4 ? "float" : "double";
  add_sketch(words, fmt::format(R"(
#include <aligned/access.hpp>
struct alignas({0}) Example {{ {1} at[{2}]; }};
__global__ void example({1}* a, int rows) {{
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  Example* own = reinterpret_cast<Example*>(a + {2} * row);
  Example copy = aligned::load(own);
  for (int k = 0; k < {2}; ++k) copy.at[k] += k;
  aligned::store(own, copy);
}})",
                                fix.size, type, fix.count));
  return words;
}

}  // namespace coalesce
