#include "analysis/diagnosis.hpp"

#include <algorithm>
#include <bit>

namespace coalesce {
namespace {

// Without debug information, a step this long is a row, not a struct.
constexpr std::uint64_t largest_unseen_struct = 2048;

std::uint64_t best_alignment(std::uint64_t size) { return std::min(widest_access, size & (~size + 1)); }

std::vector<Span> spans_within(const AccessGroup& group, std::uint64_t offset, std::uint64_t size) {
  std::vector<Span> inside;
  for (const Span& span : group.spans) {
    if (span.offset >= offset && span.offset + span.width <= offset + size)
      inside.push_back({span.offset - offset, span.width});
  }
  return inside;
}

bool moves_all_fields(const Types& types, const AccessGroup& group, const Subobject& object) {
  return std::ranges::all_of(leaves_of(types, object.type), [&](const Subobject& leaf) {
    const std::uint64_t start = object.offset + leaf.offset;
    for (std::uint64_t byte = start; byte < start + types[leaf.type].size; ++byte) {
      if (!group.covers(byte)) return false;
    }
    return true;
  });
}

// With no type to ask, a hole counts as padding if alignment would have made it.
bool fills_element(const AccessGroup& group) {
  std::uint64_t end = 0;
  std::uint64_t widest = 0;
  for (const Span& span : group.spans) {
    if (span.offset >= end + span.width) return false;
    end = std::max(end, span.offset + span.width);
    widest = std::max(widest, span.width);
  }
  return end + widest > group.element_bytes;
}

bool is_struct(const Types& types, const AccessGroup& group) {
  if (group.element_type) return types[group.element_type->type].kind == TypeKind::structure;
  if (group.element_bytes > largest_unseen_struct) return false;
  if (group.pointee.kind == Pointee::Kind::structure) return true;
  // Of an unknown type, only straight-line code that fills each element looks like a struct.
  return group.pointee.kind == Pointee::Kind::unknown && !group.loops_over_element &&
         group.spans.size() > 1 && group.element_bytes <= 256 && fills_element(group);
}

void add_words(std::vector<Span>& spans, std::uint64_t offset, std::uint64_t size) {
  const std::uint64_t width = best_alignment(size);
  for (std::uint64_t word = 0; word < size; word += width) spans.push_back({offset + word, width});
}

// The accesses once `raised` is aligned, which may move it within the structs around it.
AccessPlan realigned(const Types& types, const AccessGroup& group, TypeId raised) {
  const TypeId element = group.element_type->type;
  const Realignment layout(types, raised, best_alignment(types[raised].size));
  AccessPlan plan{group.elements, {}};
  for (const Span& span : group.spans) {
    const auto chain = objects_at(types, element, span.offset);
    const auto object = std::ranges::find(chain, raised, &Subobject::type);
    if (object != chain.end() && moves_all_fields(types, group, *object)) {
      add_words(plan.spans, layout.offset_in(element, object->offset), types[raised].size);
    } else {
      plan.spans.push_back({layout.offset_in(element, span.offset), span.width});
    }
  }
  std::ranges::sort(plan.spans);
  plan.spans.erase(std::unique(plan.spans.begin(), plan.spans.end()), plan.spans.end());
  const TypeId pointee = *group.pointee.type;
  const std::uint64_t old_size = types[pointee].size;
  for (WarpRequest& request : plan.elements) {
    for (std::uint64_t& address : request.addresses) {
      // Counted from far below the pointer, since indices can be negative.
      const std::uint64_t into = address - group.pointee.pointer->address + (old_size << 20U);
      address = into / old_size * layout.size_of(pointee) + layout.offset_in(pointee, into % old_size);
    }
  }
  return plan;
}

// Of the structs that move whole, the one whose alignment saves most accesses; the innermost of equals.
std::optional<Diagnosis> align_typed(const Types& types, const AccessGroup& group) {
  std::optional<Diagnosis> best;
  std::vector<TypeId> tried;
  for (const Span& span : group.spans) {
    for (Subobject object : objects_at(types, group.element_type->type, span.offset)) {
      const Type& type = types[object.type];
      if (type.kind != TypeKind::structure || std::ranges::count(tried, object.type) > 0) continue;
      tried.push_back(object.type);
      const std::uint64_t alignment = best_alignment(type.size);
      std::vector<Span> pieces = spans_within(group, object.offset, type.size);
      if (pieces.size() <= type.size / alignment || !moves_all_fields(types, group, object)) continue;
      AccessPlan after = realigned(types, group, object.type);
      if (best && after.spans.size() > best->after.spans.size()) continue;
      object.path = group.element_type->path + object.path;
      best = {.cause = type.alignment >= alignment ? Cause::split_access : Cause::under_aligned,
              .struct_type = object,
              .struct_bytes = type.size,
              .alignment = alignment,
              .pieces = std::move(pieces),
              .after = std::move(after)};
    }
  }
  return best;
}

std::optional<Diagnosis> align_untyped(const AccessGroup& group, std::uint64_t widest_seen) {
  const std::uint64_t alignment = best_alignment(group.element_bytes);
  if (!fills_element(group) || group.spans.size() <= group.element_bytes / alignment) return std::nullopt;
  Diagnosis diagnosis{.cause = widest_seen >= alignment ? Cause::split_access : Cause::under_aligned,
                      .struct_bytes = group.element_bytes,
                      .alignment = alignment,
                      .pieces = group.spans,
                      .after = {group.elements, {}}};
  add_words(diagnosis.after.spans, 0, group.element_bytes);
  return diagnosis;
}

// The cooperative accesses need each lane to have the element after its neighbour's.
bool lanes_are_consecutive(const AccessGroup& group) {
  return std::ranges::all_of(group.elements, [&](const WarpRequest& request) {
    const unsigned first = std::countr_zero(request.active);
    for (unsigned lane = first; lane < warp_size; ++lane) {
      if (request.is_active(lane) &&
          request.addresses[lane] != request.addresses[first] + (lane - first) * group.element_bytes)
        return false;
    }
    return true;
  });
}

std::optional<Diagnosis> diagnose_struct(const Types& types, const AccessGroup& group,
                                         std::uint64_t widest_seen) {
  const AccessPlan now{group.elements, group.spans};
  const std::uint64_t size = group.element_bytes;
  const bool whole = group.element_type ? moves_all_fields(types, group, {group.element_type->type, 0, ""})
                                        : fills_element(group);
  const LanePattern lanes = classify_lanes(group.elements, size);
  const bool elements_are_dense = !lanes.cause || lanes.cause == Cause::misaligned_base;

  // An atomic cannot be widened or shared out.
  std::optional<Diagnosis> diagnosis;
  if (group.kind != AccessKind::atomic)
    diagnosis = group.element_type ? align_typed(types, group) : align_untyped(group, widest_seen);
  const double sectors = replay(now, group.kind).sectors;
  if (diagnosis && replay(diagnosis->after, group.kind).sectors < sectors) {
    diagnosis->lanes = lanes;
    if (whole && size > diagnosis->alignment && lanes_are_consecutive(group)) {
      diagnosis->after_by_warp = by_whole_warp(now, size, best_alignment(size));
    }
    return diagnosis;
  }
  if (!elements_are_dense || (whole && group.spans.size() == 1)) return std::nullopt;
  const bool by_warp = whole && group.kind != AccessKind::atomic;
  const std::uint64_t array_start = group.pointee.pointer != nullptr
                                        ? group.pointee.pointer->address
                                        : first_address(group.elements.front()) % size;
  return Diagnosis{.cause = by_warp ? Cause::odd_size : Cause::partial_struct,
                   .lanes = lanes,
                   .struct_type = group.element_type,
                   .struct_bytes = size,
                   .pieces = group.spans,
                   .after = by_warp && lanes_are_consecutive(group)
                                ? by_whole_warp(now, size, best_alignment(size))
                                : as_arrays(now, array_start, size),
                   .by_warp = by_warp && lanes_are_consecutive(group)};
}

}  // namespace

std::optional<Diagnosis> diagnose(const Types& types, const AccessGroup& group, std::uint64_t widest_seen) {
  if (static_cast<double>(group.waste()) <= negligible_waste * static_cast<double>(group.traffic.sectors))
    return std::nullopt;
  const bool of_structs = is_struct(types, group);
  // With debug information, an array inside a struct may hold structs worth aligning.
  if (of_structs || (group.element_type && group.spans.size() > 1)) {
    if (auto diagnosis = diagnose_struct(types, group, widest_seen)) return diagnosis;
  }
  const std::uint64_t width = of_structs ? group.element_bytes : group.instructions.front()->width;
  const LanePattern lanes =
      classify_lanes(of_structs ? group.elements : group.instructions.front()->requests, width);
  if (!lanes.cause) return std::nullopt;
  return Diagnosis{.cause = *lanes.cause,
                   .lanes = lanes,
                   .pieces = group.spans,
                   .after = packed_lanes({group.elements, group.spans}, lanes.cause == Cause::idle_lanes)};
}

}  // namespace coalesce
