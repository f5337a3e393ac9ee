#include "analysis/access/plans.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "analysis/access/structs.hpp"
#include "analysis/access/thread_plans.hpp"
#include "analysis/access/warp_cooperation.hpp"

namespace coalesce {
namespace {

constexpr std::uint64_t between_arrays = 1ULL << 40U;  // so that they share nothing
constexpr std::size_t most_replayed_spans = 64;        // the rest of a long row is like its start

// Lanes lie side by side from a sector boundary, with an array for each span.
PlanAfter packed_lanes(const AccessGroup& group, bool fills_idle_lanes) {
  PlanAfter after;
  for (const Span& span : std::span(group.spans).first(std::min(group.spans.size(), most_replayed_spans))) {
    AccessPlan& plan = after.parts.emplace_back(AccessPlan{group.elements, {{0, span.width}}});
    for (WarpRequest& request : plan.elements) {
      if (fills_idle_lanes) request.active = ~0U;
      std::map<std::uint64_t, std::uint64_t> places;  // lanes that shared an element still do
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        if (!request.is_active(lane)) continue;
        const std::uint64_t key = fills_idle_lanes ? lane : request.addresses[lane];
        request.addresses[lane] = places.try_emplace(key, places.size() * span.width).first->second;
      }
    }
  }
  return after;
}

// Each lane has the element after its neighbour's, and the elements stay as they are.
PlanAfter neighbouring_elements(const AccessGroup& group, bool fills_idle_lanes) {
  if (!is_struct_pointee(group)) return packed_lanes(group, fills_idle_lanes);
  AccessPlan plan{packed_lanes(group, fills_idle_lanes).parts.front().elements, group.spans};
  for (WarpRequest& request : plan.elements) {
    for (std::uint64_t& address : request.addresses)
      address = address / group.spans.front().width * group.element_bytes;
  }
  return {{plan}};
}

// A wide access that takes several fields at once falls apart when they lie in different arrays.
std::vector<Span> scalars_in(const Types& types, const AccessGroup& group) {
  std::vector<Span> scalars;
  for (const Span& span : std::span(group.spans).first(std::min(group.spans.size(), most_replayed_spans))) {
    for (std::uint64_t offset = span.offset; offset < span.offset + span.width;
         offset += scalars.back().width) {
      std::uint64_t size = group.pointee.scalar_bytes > 0 ? group.pointee.scalar_bytes : span.width;
      if (group.element_type)
        size = types[objects_at(types, group.element_type->type, offset).back().type].size;
      scalars.push_back({offset, std::clamp<std::uint64_t>(size, 1, span.offset + span.width - offset)});
    }
  }
  return scalars;
}

// Whatever lay at one offset of each `row_bytes` gets an array of its own.
PlanAfter as_arrays(const Types& types, const AccessGroup& group, std::uint64_t row_bytes) {
  const std::uint64_t start = group.pointee.pointer != nullptr
                                  ? group.pointee.start
                                  : first_address(group.elements.front()) % row_bytes;
  PlanAfter after;
  for (const Span& scalar : scalars_in(types, group)) {
    for (WarpRequest& request :
         after.parts.emplace_back(AccessPlan{group.elements, {{0, scalar.width}}}).elements) {
      for (std::uint64_t& address : request.addresses) {
        const std::uint64_t into = (address + scalar.offset - start) % between_arrays;
        address = into % row_bytes * between_arrays + into / row_bytes * scalar.width;
      }
    }
  }
  return after;
}

// The warp moves its lanes' elements as one stream of words, as wide as their addresses allow.
PlanAfter by_whole_warp(const AccessGroup& group) {
  const std::uint64_t size = group.element_bytes;
  std::uint64_t width = common::best_alignment(size, common::portable_widest_access);
  while (first_address(group.elements.front()) % width != 0) width /= 2;
  const std::uint64_t words = size / width;
  if (lanes_are_consecutive(group)) {
    AccessPlan plan;
    for (std::uint64_t round = 0; round < words; ++round)
      plan.spans.push_back({round * warp_size * width, width});
    for (WarpRequest request : group.elements) {
      const std::uint64_t start = first_address(request) - std::countr_zero(request.active) * size;
      request.active = ~0U;
      for (unsigned lane = 0; lane < warp_size; ++lane) request.addresses[lane] = start + lane * width;
      plan.elements.push_back(request);
    }
    return {{plan}, active_share(group)};
  }
  AccessPlan plan{{}, {{0, width}}};
  for (const WarpRequest& elements : group.elements) {
    for (std::uint64_t round = 0; round < words; ++round) {
      WarpRequest request;
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        const std::uint64_t word = round * warp_size + lane;
        if (!elements.is_active(word / words)) continue;
        request.active |= 1U << lane;
        request.addresses[lane] = elements.addresses[word / words] + word % words * width;
      }
      if (request.active != 0) plan.elements.push_back(request);
    }
  }
  return {{plan}, 1};
}

void add_words(std::vector<Span>& spans, std::uint64_t offset, const Fix& fix) {
  for (std::uint64_t word = 0; word < fix.size; word += fix.alignment)
    spans.push_back({offset + word, fix.alignment});
}

// Given the alignment, the compiler joins equal neighbours of at least 4 bytes.
void join_neighbours(std::vector<Span>& spans, std::uint64_t alignment) {
  std::ranges::sort(spans);
  spans.erase(std::unique(spans.begin(), spans.end()), spans.end());
  for (std::uint64_t width = 4; width < alignment; width *= 2) {
    std::vector<Span> joined;
    for (const Span& span : spans) {
      if (!joined.empty() && span.width == width && span.offset % (2 * width) == width &&
          joined.back() == Span{span.offset - width, width}) {
        joined.back().width *= 2;
      } else {
        joined.push_back(span);
      }
    }
    spans = std::move(joined);
  }
}

// The accesses once the struct is aligned, which may move it within the structs around it.
PlanAfter realigned(const Fix& fix, const Types& types, const AccessGroup& group) {
  const bool stores_all = group.is_written_back && (fix.moves_whole || fix.kind == FixKind::move_whole);
  AccessPlan plan{group.elements, {}};
  if (!group.element_type) {
    if (group.element_bytes == fix.size && (stores_all || element_of(types, group).is_whole)) {
      add_words(plan.spans, 0, fix);
    } else {
      join_neighbours(plan.spans = group.spans, fix.alignment);
    }
    return {{plan}, 1};
  }
  const TypeId element = group.element_type->type;
  const auto raised = find_struct(types, *group.pointee.type, fix.type, fix.size);
  if (!raised) return {};
  const Realignment layout(types, *raised, fix.alignment);
  std::map<std::uint64_t, bool> moves_whole;  // by the struct's offset
  std::vector<Span> pieces;
  for (const Span& span : group.spans) {
    const auto chain = objects_at(types, element, span.offset);
    const auto object = std::ranges::find(chain, *raised, &Subobject::type);
    if (object != chain.end() && !moves_whole.contains(object->offset)) {
      moves_whole[object->offset] = stores_all || moves_all_fields(types, group, *object);
      if (moves_whole[object->offset]) add_words(plan.spans, layout.offset_in(element, object->offset), fix);
    }
    if (object == chain.end() || !moves_whole[object->offset])
      (object == chain.end() ? plan.spans : pieces)
          .push_back({layout.offset_in(element, span.offset), span.width});
  }
  join_neighbours(pieces, fix.alignment);
  plan.spans.insert(plan.spans.end(), pieces.begin(), pieces.end());
  std::ranges::sort(plan.spans);
  const TypeId pointee = *group.pointee.type;
  const std::uint64_t old_size = types[pointee].size;
  const std::uint64_t new_size = layout.size_of(pointee);
  for (WarpRequest& request : plan.elements) {
    for (std::uint64_t& address : request.addresses) {
      // Counted from far below the pointer, since indices can be negative.
      const std::uint64_t into = address - group.pointee.start + (old_size << 20U);
      address = into / old_size * new_size + layout.offset_in(pointee, into % old_size);
    }
  }
  return {{plan}, 1};
}

}  // namespace

PlanAfter plan_under(const Fix& fix, const Types& types, const Launch& launch, const AccessGroup& group) {
  switch (fix.kind) {
    case FixKind::align:
    case FixKind::move_whole: return realigned(fix, types, group);
    case FixKind::element_loop: return lanes_are_consecutive(group) ? by_whole_warp(group) : PlanAfter{};
    case FixKind::warp_access: return warp_cooperates(launch, group) ? by_whole_warp(group) : PlanAfter{};
    case FixKind::one_access: return {{AccessPlan{group.elements, {{0, fix.size}}}}, 1};
    case FixKind::split_fields:
    case FixKind::interleave:
    case FixKind::pack: return as_arrays(types, group, fix.size);
    case FixKind::widen_block: return with_warps_along(false, launch, group);
    case FixKind::swap_x_and_y: return with_warps_along(true, launch, group);
    case FixKind::warp_per_row: return with_a_warp_per_thread(group);
    case FixKind::follow_contiguous:
    case FixKind::through_tile:
    case FixKind::pass_contiguous: return packed_lanes(group, false);
    case FixKind::align_rows:
    case FixKind::stage_row:
    case FixKind::pad_and_transpose:
    case FixKind::sort_indices: return neighbouring_elements(group, false);
    case FixKind::compact: return neighbouring_elements(group, true);
    default: return {};
  }
}

Cost cost_of(const PlanAfter& plan, const AccessGroup& group) {
  Cost sample;
  for (const AccessPlan& part : plan.parts) sample += replay(part, group.kind);
  const double bytes =
      plan.weight ? replay({group.elements, group.spans}, group.kind).bytes / *plan.weight : sample.bytes;
  return sample * (static_cast<double>(group.traffic.bytes) / std::max(bytes, 1e-9));
}

}  // namespace coalesce
