#include "analysis/access/plans.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <span>

#include "analysis/access/structs.hpp"

namespace coalesce {
namespace {

constexpr std::uint64_t between_arrays = 1ULL << 40U;  // so that they share nothing
constexpr std::size_t most_replayed_spans = 64;        // the rest of a long row is like its start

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

void add_words(std::vector<Span>& spans, std::uint64_t offset, const common::OnStruct& fix) {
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

}  // namespace

std::uint64_t bytes_into_array(std::uint64_t address, const AccessGroup& group, std::uint64_t element_bytes) {
  constexpr std::uint64_t elements_below = 1U << 20U;
  return address - group.pointee.start + elements_below * element_bytes;
}

PlanAfter lanes_side_by_side(const Evidence& /*launch*/, const AccessGroup& group) {
  // The samples are a loop's first rounds, in which a triangle has far fewer lanes than later.
  const double sampled_bytes =
      active_share(group) * warp_size * static_cast<double>(group.spans.front().width);
  return packed_lanes(group, static_cast<double>(group.traffic.bytes) >
                                 4 * sampled_bytes * static_cast<double>(group.traffic.requests));
}

PlanAfter elements_side_by_side(const Evidence& /*launch*/, const AccessGroup& group) {
  return neighbouring_elements(group, false);
}

PlanAfter neighbouring_elements(const AccessGroup& group, bool fills_idle_lanes) {
  if (!is_struct_pointee(group)) return packed_lanes(group, fills_idle_lanes);
  AccessPlan plan{packed_lanes(group, fills_idle_lanes).parts.front().elements, group.spans};
  for (WarpRequest& request : plan.elements) {
    for (std::uint64_t& address : request.addresses)
      address = address / group.spans.front().width * group.element_bytes;
  }
  return {{plan}};
}

PlanAfter as_arrays(const Types& types, const AccessGroup& group, std::uint64_t row_bytes) {
  const std::uint64_t start =
      group.pointee.is_located() ? group.pointee.start : first_address(group.elements.front()) % row_bytes;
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

PlanAfter realigned(const common::OnStruct& fix, bool is_moved_whole, const Types& types,
                    const AccessGroup& group) {
  const bool stores_all = group.is_written_back && is_moved_whole;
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
      const std::uint64_t into = bytes_into_array(address, group, old_size);
      address = into / old_size * new_size + layout.offset_in(pointee, into % old_size);
    }
  }
  return {{plan}, 1};
}

}  // namespace coalesce
