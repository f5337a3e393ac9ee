#include "analysis/replay.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

namespace coalesce {
namespace {

constexpr std::uint64_t line_bytes = 128;
constexpr std::uint64_t dram_burst_bytes = 64;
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
  std::uint64_t width = 0;
  std::uint64_t bytes = 0;
  for (const Span& span : plan.spans) {
    width = std::max(width, span.width);
    bytes += span.width;
  }
  AccessPlan result;
  for (std::uint64_t i = 0; width > 0 && i < (bytes + width / 2) / width; ++i)
    result.spans.push_back({i * apart, width});
  for (const WarpRequest& request : plan.elements) result.elements.push_back(place(request, width));
  return result;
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

AccessPlan as_arrays(const AccessPlan& plan, std::uint64_t array_start, std::uint64_t element_bytes) {
  return with_an_array_per_span(plan, [&](WarpRequest request, std::uint64_t width) {
    for (std::uint64_t& address : request.addresses)
      address = (address - array_start) % apart / element_bytes * width;
    return request;
  });
}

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

}  // namespace coalesce
