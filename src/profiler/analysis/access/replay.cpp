#include "analysis/access/replay.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "analysis/access/structs.hpp"

namespace coalesce {
namespace {

using common::line_bytes;
constexpr std::uint64_t dram_burst_bytes = common::MemoryTiming{}.dram_burst_bytes;
constexpr std::uint64_t apart = 1ULL << 40U;  // arrays this far apart share nothing

template <class Map>
double count_units(const Map& sectors, std::uint64_t unit_bytes) {
  std::set<std::uint64_t> units;
  for (const auto& [sector, bytes] : sectors) units.insert(sector * sector_bytes / unit_bytes);
  return static_cast<double>(units.size());
}

// Turns each span into a request of its own, with addresses that `place` gives.
template <class Place>
AccessPlan with_an_array_per_span(const AccessPlan& plan, Place place) {
  // Spans differ in width, so the widest stands for all, repeated to keep the bytes the same.
  const std::uint64_t width = plan.spans.empty() ? 0 : std::ranges::max(plan.spans, {}, &Span::width).width;
  const std::uint64_t bytes = bytes_of(plan.spans);
  AccessPlan result;
  for (std::uint64_t i = 0; width > 0 && i < (bytes + width / 2) / width; ++i)
    result.spans.push_back({i * apart, width});
  for (const WarpRequest& request : plan.elements) result.elements.push_back(place(request, width));
  return result;
}

// The same bytes, with lanes side by side from a sector boundary.
AccessPlan packed_lanes(const AccessPlan& plan, bool fill_idle_lanes) {
  return with_an_array_per_span(plan, [&](WarpRequest request, std::uint64_t width) {
    if (fill_idle_lanes) request.active = ~0U;
    std::map<std::uint64_t, std::uint64_t> places;  // lanes that shared an element still do
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      if (!request.is_active(lane)) continue;
      const std::uint64_t key = fill_idle_lanes ? lane : request.addresses[lane];
      request.addresses[lane] = places.try_emplace(key, places.size() * width).first->second;
    }
    return request;
  });
}

// Each lane keeps its index.
AccessPlan as_arrays(const AccessPlan& plan, std::uint64_t array_start, std::uint64_t element_bytes) {
  return with_an_array_per_span(plan, [&](WarpRequest request, std::uint64_t width) {
    for (std::uint64_t& address : request.addresses)
      address = (address - array_start) % apart / element_bytes * width;
    return request;
  });
}

// The warp moves all of its elements as one stretch of words.
AccessPlan by_whole_warp(const AccessPlan& plan, std::uint64_t element_bytes, std::uint64_t width) {
  AccessPlan result;
  for (std::uint64_t word = 0; word < element_bytes / width; ++word)
    result.spans.push_back({word * warp_size * width, width});
  for (WarpRequest request : plan.elements) {
    const std::uint64_t start = first_address(request) - std::countr_zero(request.active) * element_bytes;
    request.active = ~0U;
    for (unsigned lane = 0; lane < warp_size; ++lane) request.addresses[lane] = start + lane * width;
    result.elements.push_back(request);
  }
  return result;
}

void add_words(std::vector<Span>& spans, std::uint64_t offset, const Fix& fix) {
  for (std::uint64_t word = 0; word < fix.size; word += fix.alignment)
    spans.push_back({offset + word, fix.alignment});
}

// The accesses once the struct is aligned, which may move it within the structs around it.
AccessPlan realigned(const Fix& fix, const Types& types, const AccessGroup& group) {
  const TypeId element = group.element_type->type;
  TypeId raised = element;
  for (const Span& span : group.spans) {
    for (const Subobject& object : objects_at(types, element, span.offset)) {
      if (types[object.type].name == fix.type && types[object.type].size == fix.size) raised = object.type;
    }
  }
  const Realignment layout(types, raised, fix.alignment);
  AccessPlan plan{group.elements, {}};
  for (const Span& span : group.spans) {
    const auto chain = objects_at(types, element, span.offset);
    const auto object = std::ranges::find(chain, raised, &Subobject::type);
    if (object != chain.end() && moves_all_fields(types, group, *object)) {
      add_words(plan.spans, layout.offset_in(element, object->offset), fix);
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

}  // namespace

Cost& Cost::operator+=(const Cost& other) {
  sectors += other.sectors;
  bytes += other.bytes;
  lines += other.lines;
  distinct_lines += other.distinct_lines;
  distinct_sectors += other.distinct_sectors;
  write_packets += other.write_packets;
  dram_bytes += other.dram_bytes;
  return *this;
}

Cost Cost::operator*(double factor) const {
  return {sectors * factor,          bytes * factor,         lines * factor,     distinct_lines * factor,
          distinct_sectors * factor, write_packets * factor, dram_bytes * factor};
}

Cost replay(const AccessPlan& plan, AccessKind kind) {
  Cost cost;
  for (const WarpRequest& elements : plan.elements) {
    std::map<std::uint64_t, std::uint64_t> touched;  // sector to a bit per byte
    const double packets_so_far = cost.sectors + cost.lines;
    for (const Span& span : plan.spans) {
      const WarpRequest request = shifted(elements, span.offset);
      const Traffic traffic = traffic_of(request, static_cast<unsigned>(span.width));
      cost.sectors += static_cast<double>(traffic.sectors);
      cost.bytes += static_cast<double>(traffic.bytes);
      std::set<std::uint64_t> lines;
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        if (!request.is_active(lane)) continue;
        const std::uint64_t address = request.addresses[lane];
        lines.insert(address / line_bytes);
        touched[address / sector_bytes] |= ((1ULL << std::min<std::uint64_t>(span.width, sector_bytes)) - 1)
                                           << address % sector_bytes;
      }
      cost.lines += static_cast<double>(lines.size());
    }
    cost.distinct_sectors += static_cast<double>(touched.size());
    cost.distinct_lines += count_units(touched, line_bytes);
    cost.dram_bytes += dram_burst_bytes * count_units(touched, dram_burst_bytes);
    if (kind == AccessKind::load) continue;
    // L1 merges a few stores in pairs, while a warp's elements span no more than 16 sectors.
    const double packets = cost.sectors + cost.lines - packets_so_far;
    const double fewest_packets = static_cast<double>(touched.size()) + count_units(touched, line_bytes);
    cost.write_packets +=
        touched.size() <= 16 && plan.spans.size() <= 4 ? std::max(fewest_packets, packets / 2) : packets;
    // A sector that is written in part has to be read first.
    for (const auto& [sector, bytes] : touched)
      cost.dram_bytes += std::popcount(bytes) < int{sector_bytes} ? sector_bytes : 0;
  }
  return cost;
}

LanePicture picture_of(const AccessPlan& plan) {
  if (plan.elements.empty() || plan.spans.empty()) return {};
  const Span span = plan.spans.front();
  const WarpRequest& fullest = *std::ranges::max_element(
      plan.elements, {}, [](const WarpRequest& request) { return std::popcount(request.active); });
  const WarpRequest request = shifted(fullest, span.offset);
  std::uint64_t lowest = ~0ULL;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (request.is_active(lane))
      lowest = std::min(lowest, request.addresses[lane] / sector_bytes * sector_bytes);
  }
  LanePicture picture{.width = static_cast<unsigned>(span.width)};
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (request.is_active(lane))
      picture.lanes.push_back({lane, request.addresses[lane] - lowest, span.offset % apart});
  }
  return picture;
}

AccessPlan plan_under(const Fix& fix, const Types& types, const AccessGroup& group) {
  AccessPlan plan{group.elements, group.spans};
  switch (fix.kind) {
    case FixKind::align:
    case FixKind::move_whole:
      if (group.element_type) return realigned(fix, types, group);
      plan.spans.clear();
      add_words(plan.spans, 0, fix);
      return plan;
    case FixKind::warp_access: return by_whole_warp(plan, fix.size, fix.alignment);
    case FixKind::split_fields:
      return as_arrays(plan,
                       group.pointee.pointer != nullptr ? group.pointee.pointer->address
                                                        : first_address(group.elements.front()) % fix.size,
                       fix.size);
    default: return packed_lanes(plan, fix.kind == FixKind::compact);
  }
}

std::vector<ReplayedGroup> replay_groups(const std::vector<AccessGroup>& groups) {
  std::vector<ReplayedGroup> replayed;
  for (const AccessGroup& group : groups) {
    const Cost sample = replay({group.elements, group.spans}, group.kind);
    Cost cost = sample * (static_cast<double>(group.traffic.sectors) / std::max(sample.sectors, 1.0));
    cost.bytes = static_cast<double>(group.traffic.bytes);
    replayed.push_back({&group, cost, cost});
  }
  return replayed;
}

Cost cost_under(const Fix& fix, const Types& types, const AccessGroup& group) {
  const Cost sample = replay(plan_under(fix, types, group), group.kind);
  const bool moves_padding = fix.size > 0 && fix.kind != FixKind::split_fields;
  const double bytes = moves_padding ? replay({group.elements, group.spans}, group.kind).bytes : sample.bytes;
  return sample * (static_cast<double>(group.traffic.bytes) / bytes);
}

Cost ReplayedLaunch::total(AccessKind kind, Cost ReplayedGroup::* side) const {
  Cost sum;
  for (const ReplayedGroup& each : groups) {
    if (each.group->kind == kind) sum += each.*side;
  }
  return sum;
}

}  // namespace coalesce
