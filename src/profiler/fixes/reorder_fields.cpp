#include <fmt/ranges.h>
#include <algorithm>

#include "fixes/parts/kind.hpp"

namespace coalesce {
namespace {

// Each lane keeps its element, and moves the words that hold the fields that it moved before.
PlanAfter in_new_order(const Types& types, const AccessGroup& group, std::uint64_t alignment) {
  const Type& before = types[group.pointee.type.value()];
  const Type after = without_padding(types, before).value();
  const std::uint64_t word = std::min(alignment, group.widest_access);
  AccessPlan plan{group.elements, {}};
  for (const Field& field : after.fields) {
    if (!group.covers({std::ranges::find(before.fields, field.name, &Field::name)->offset, 1})) continue;
    for (std::uint64_t at = field.offset / word * word; at < field.offset + types[field.type].size;
         at += word) {
      if (plan.spans.empty() || plan.spans.back().offset < at) plan.spans.push_back({at, word});
    }
  }
  for (WarpRequest& request : plan.elements) {
    for (std::uint64_t& address : request.addresses)
      address = bytes_into_array(address, group, before.size) / before.size * after.size;
  }
  return {{plan}};
}

}  // namespace

template <>
Behaviour behaviour_of_kind(const common::ReorderFields& fix) {
  const auto replay = [alignment = fix.alignment](const Evidence& launch, const AccessGroup& group) {
    return in_new_order(launch.recording.types, group, alignment);
  };
  return {.reach = Reach::type, .replay = replay, .change_workload = nullptr, .shrinks_data = true};
}

template <>
FixWords words_of_kind(const common::ReorderFields& fix, const Places& places) {
  FixWords words{
      .summary = fmt::format("order the struct's fields by alignment{}, which shrinks it to {} bytes, and "
                             "load and store it as a whole",
                             declared_text(fix.definition), fix.new_size),
      .steps = {fmt::format("type: declare the fields of {} in the order {}, and align it to {}", fix.type,
                            fmt::join(fix.order, ", "), fix.alignment),
                "uses: reorder every initialiser, constructor and structured binding that follows the "
                "fields' order"},
      .needs = fmt::format("no file, cast, other language or second definition relies on its layout; every "
                           "pointer to it is a multiple of {}",
                           fix.alignment),
      .name = fmt::format("field order of {}{}", fix.type, fix.moves_whole ? ", moved whole" : "")};
  add_whole_move(words, fix, places);
  return words;
}

}  // namespace coalesce
