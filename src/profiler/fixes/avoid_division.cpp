#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::AvoidDivision& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::AvoidDivision& fix, const Places& /*places*/) {
  if (fix.by == common::AvoidDivision::By::wrapping)
    return {.summary = "wrap these indices around with a comparison in place of %",
            .steps = {fmt::format(
                "index: at {}, compute t = i + d in place of (i + d) % n or (i + d + n) % n, and "
                "then use t < 0 ? t + n : t >= n ? t - n : t, in a signed type",
                lines_text(fix))},
            .needs = "i + d never lies more than n outside the range from 0 to n"};
  if (fix.by == common::AvoidDivision::By::root)
    return {.summary = "multiply by rsqrt in place of dividing by sqrt",
            .steps = {fmt::format("divisions: for {}, keep q = rsqrt(x) in a variable, and multiply by q for "
                                  "each division by sqrt(x); where the root itself is needed, it is x * q",
                                  lines_text(fix))},
            .needs = "x is not 0 where the root itself is used",
            .price = {"the last digits can differ"}};
  return {.summary = "multiply by reciprocals that are worked out once",
          .steps = {fmt::format(
              "divisions: at {}, multiply by 1.0 / d wherever a floating-point divisor d is the same for all "
              "threads; work it out on the host and pass it in, unless it is a constant",
              lines_text(fix))},
          .price = {"the last digits can differ"}};
}

}  // namespace coalesce
