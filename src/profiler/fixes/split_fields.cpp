#include <fmt/ranges.h>

#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::SplitFields& fix) {
  const auto replay = [size = fix.size](const Evidence& launch, const AccessGroup& group) {
    return as_arrays(launch.recording.types, group, size);
  };
  return {.reach = Reach::arrays,
          .replay = replay,
          .change_workload = nullptr,
          .moves_data = true,
          .shrinks_data = true};
}

template <>
FixWords words_of_kind(const common::SplitFields& fix, const Places& places) {
  const std::string type = name_or(fix.type, "the struct");
  const std::string fields =
      fix.fields.empty() ? "-g shows them" : fmt::to_string(fmt::join(fix.fields, ", "));
  FixWords words{
      .summary = "keep each field in an array of its own, as a structure of arrays",
      .steps = {fmt::format("type: list the fields of {} in ALIGNED_FIELDS ({}); they must be public", type,
                            fields),
                fmt::format(
                    "host: hold {} in an aligned::soa_vector, in place of its allocation, copies and release",
                    arrays_text(places)),
                "launch: pass its view() to every kernel that uses it, as an aligned::soa_view in place of "
                "the pointer",
                fmt::format("access: view[i].field reads as before, as at {}; but view[i] has no address or "
                            "member functions, and `auto` makes no copy of it",
                            lines_text(fix))},
      .needs = "the array is only indexed, copied and freed: no cast or library sees its bytes",
      .price = {indexing_changes},
      .name = "a structure of arrays for " + type};
  add_sketch(words, R"(
#include <aligned/soa.hpp>
struct Example { float x, y; };
ALIGNED_FIELDS(Example, x, y);
__global__ void example(aligned::soa_view<Example> items) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < items.size()) items[i].x += items[i].y;
})");
  return words;
}

}  // namespace coalesce
