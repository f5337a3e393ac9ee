#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::ConstantSizes& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::ConstantSizes& fix, const Places& places) {
  const std::string arguments = some_of(as_code(fix.arguments), fix.arguments.size());
  FixWords words{
      .summary = fmt::format("compile the kernel for {}, so that {}", arguments,
                             fix.are_divisors ? "its divisions become multiplications" : "its loops unroll"),
      .steps = {"kernel: make each of these a template parameter in place of the argument, as in template "
                "<int N>; a device function that is passed one must be inlined, or take it likewise",
                "launch: call that instance when the arguments have these values, and keep the old kernel "
                "for any others"},
      .price = {"an instance of the kernel for each value that matters"}};
  if (!fix.are_divisors)
    words.steps.insert(words.steps.begin() + 1,
                       fmt::format("loop: put #pragma unroll before {}", loops_text(places)));
  return words;
}

}  // namespace coalesce
