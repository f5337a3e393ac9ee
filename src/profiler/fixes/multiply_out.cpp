#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::MultiplyOut& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::MultiplyOut& fix, const Places& /*places*/) {
  return {.summary = "write these powers as products",
          .steps = {fmt::format(
              "calls: at {}, keep the base in a variable x, and write x * x for pow(x, 2), x * x * x "
              "for pow(x, 3), sqrt(x) for pow(x, 0.5), x * sqrt(x) for pow(x, 1.5), and so on",
              lines_text(fix))},
          .price = {"the last digits can differ"}};
}

}  // namespace coalesce
