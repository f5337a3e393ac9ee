#include <fmt/ranges.h>

#include "analysis/source/words.hpp"
#include "fixes/parts/kind.hpp"

namespace coalesce {
namespace {

// aligned::soa_ptr takes the place of a pointer, keeps an inner struct in one piece, and takes no template.
std::vector<std::string> steps_by_hand(const common::SplitFields& fix, const Places& places,
                                       const std::string& type) {
  const std::string array = places.holder.empty() ? arrays_text(places) : as_code(places.holder);
  const std::string inner = places.nested_field.empty()
                                ? ""
                                : fmt::format("; so {} of element i moves to [k][i] of an array of its own",
                                              as_code(places.nested_field));
  return {
      fmt::format(
          "type: replace the array of {} in {} by an array for each number in it, whose last subscript is "
          "the element's{}",
          type, array, inner),
      fmt::format(
          "access: index the new arrays at {}, and in all other code that uses the data; where code holds "
          "a pointer or a reference to an element or its part, pass the element's number instead",
          lines_text(fix)),
      "host: fill and read the data in the new order"};
}

std::string columns_text(const common::SplitFields& fix, const std::string& type) {
  if (is_among(type, {"float3", "float4", "double3", "int3", "int4"}))
    return ", which knows the fields of " + type;
  const std::string name = type.substr(type.find_last_of(':') + 1);
  return fmt::format(", and right after the definition of {} write {}", type,
                     fix.fields.empty()
                         ? "ALIGNED_COLUMNS with all its fields in order (-g shows them)"
                         : fmt::format("ALIGNED_COLUMNS({}, ({}));", name, fmt::join(fix.fields, ")(")));
}

std::vector<std::string> steps_with_pointer(const common::SplitFields& fix, const Places& places,
                                            const std::string& type) {
  return {"type: include <aligned/soa_ptr.hpp>" + columns_text(fix, type),
          fmt::format(
              "host: declare the device pointer behind {} as an aligned::soa_ptr; its cudaMalloc, cudaMemcpy "
              "and cudaFree stay, without casts to void* or void**",
              arrays_text(places)),
          "launch: give that type to the parameter of every kernel and function that takes the array",
          fmt::format(
              "access: p[i].field reads as before, as at {}; but p[i] has no address, so a reference or a "
              "pointer to one element becomes an aligned::soa_ref",
              lines_text(fix))};
}

}  // namespace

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
  const bool is_by_hand =
      !places.holder.empty() || !places.nested_field.empty() || type.find('<') != std::string::npos;
  FixWords words{
      .summary = "keep each field in an array of its own, as a structure of arrays",
      .steps = is_by_hand ? steps_by_hand(fix, places, type) : steps_with_pointer(fix, places, type),
      .needs = "the array is only indexed, copied and freed: no cast or library sees its bytes",
      .price = {indexing_changes},
      .name = "a structure of arrays for " + type};
  if (is_by_hand) return words;
  add_sketch(words, R"(
#include <aligned/soa_ptr.hpp>
struct Example { float x, y; };
ALIGNED_COLUMNS(Example, (x)(y));
__global__ void example(aligned::soa_ptr<Example> items, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) items[i].x += items[i].y;
})");
  return words;
}

}  // namespace coalesce
