#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::CheaperMath& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::CheaperMath& fix, const Places& /*places*/) {
  FixWords words{
      .summary =
          fix.with_doubles.empty() ? "use the GPU's fast division and functions"
          : fix.calls.empty()
              ? "keep this arithmetic in single precision"
              : "keep this arithmetic in single precision, and use the GPU's fast division and functions",
      .needs = "nothing depends on the last digits of the results"};
  if (!fix.with_doubles.empty())
    words.steps.push_back(
        fmt::format("constants: at {}, write each constant that meets a float with an f, as in 0.5f, and "
                    "cast those that are named",
                    lines_text({fix.with_doubles})));
  if (fix.calls.empty()) return words;
  words.steps.push_back(fmt::format("build: compile this file with --use_fast_math, which replaces {} at {}",
                                    some_of(as_code(fix.calls), fix.calls.size()), lines_text(fix)));
  words.price = {
      "the flag changes the file's other kernels too, flushes denormals to zero, and makes sines of large "
      "angles inexact; intrinsics such as __fdividef and __expf change one line alone"};
  return words;
}

}  // namespace coalesce
