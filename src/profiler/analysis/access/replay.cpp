#include "analysis/access/replay.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

namespace coalesce {
namespace {

using common::dram_burst_bytes;
using common::line_bytes;
constexpr std::size_t most_merged_sectors = 24, most_merged_stores = 5;

struct TouchedSector {
  std::uint64_t number, bytes;  // a bit for each byte
};

// The sectors are in order.
double count_units(std::span<const TouchedSector> sectors, std::uint64_t unit_bytes) {
  const std::uint64_t per_unit = unit_bytes / sector_bytes;
  double units = 0;
  for (std::size_t i = 0; i < sectors.size(); ++i)
    units += i == 0 || sectors[i].number / per_unit != sectors[i - 1].number / per_unit ? 1 : 0;
  return units;
}

// Sorts the sectors from `first` on, and joins those that repeat.
void join_sectors(std::vector<TouchedSector>& sectors, std::size_t first) {
  std::ranges::sort(std::span(sectors).subspan(first), {}, &TouchedSector::number);
  std::size_t end = first;
  for (std::size_t i = first; i < sectors.size(); ++i) {
    if (end > first && sectors[end - 1].number == sectors[i].number) {
      sectors[end - 1].bytes |= sectors[i].bytes;
    } else {
      sectors[end++] = sectors[i];
    }
  }
  sectors.resize(end);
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
  requests += other.requests;
  bank_turns += other.bank_turns;
  return *this;
}

Cost Cost::operator*(double factor) const {
  return {sectors * factor,          bytes * factor,         lines * factor,      distinct_lines * factor,
          distinct_sectors * factor, write_packets * factor, dram_bytes * factor, requests * factor,
          bank_turns * factor};
}

Cost replay(const AccessPlan& plan, AccessKind kind) {
  Cost cost;
  std::vector<TouchedSector> touched;
  for (const WarpRequest& elements : plan.elements) {
    touched.clear();
    const double packets_so_far = cost.sectors + cost.lines;
    for (const Span& span : plan.spans) {
      const WarpRequest request = shifted(elements, span.offset);
      const Traffic traffic = traffic_of(request, static_cast<unsigned>(span.width));
      cost.sectors += static_cast<double>(traffic.sectors);
      cost.bytes += static_cast<double>(traffic.bytes);
      cost.requests += static_cast<double>(traffic.requests);
      const AccessForm in_banks{MemorySpace::shared, kind, AccessPath::plain,
                                static_cast<unsigned>(span.width)};
      cost.bank_turns += static_cast<double>(traffic_of(request, in_banks).wavefronts);
      const std::size_t first = touched.size();
      const std::uint64_t bytes = (1ULL << std::min<std::uint64_t>(span.width, sector_bytes)) - 1;
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        if (!request.is_active(lane)) continue;
        const std::uint64_t address = request.addresses[lane];
        touched.push_back({address / sector_bytes, bytes << address % sector_bytes});
      }
      join_sectors(touched, first);
      cost.lines += count_units(std::span(touched).subspan(first), line_bytes);
    }
    join_sectors(touched, 0);
    cost.distinct_sectors += static_cast<double>(touched.size());
    cost.distinct_lines += count_units(touched, line_bytes);
    cost.dram_bytes += dram_burst_bytes * count_units(touched, dram_burst_bytes);
    if (kind == AccessKind::load) continue;
    // L1 merges a few stores in pairs, while a warp's elements span few sectors.
    const double packets = cost.sectors + cost.lines - packets_so_far;
    const double fewest_packets = static_cast<double>(touched.size()) + count_units(touched, line_bytes);
    cost.write_packets += touched.size() <= most_merged_sectors && plan.spans.size() <= most_merged_stores
                              ? std::max(fewest_packets, packets / 2)
                              : packets;
    // A sector that is written in part has to be read first.
    for (const auto& [sector, bytes] : touched)
      cost.dram_bytes += std::popcount(bytes) < int{sector_bytes} ? sector_bytes : 0;
  }
  return cost;
}

LanePicture picture_of(const AccessPlan& plan, const Traffic& all) {
  if (plan.elements.empty() || plan.spans.empty()) return {};
  const Span span = plan.spans.front();
  const auto mean = [&](std::uint64_t sum) {
    return all.requests > 0 ? static_cast<double>(sum) / static_cast<double>(all.requests) : 0;
  };
  const auto oddness = [&](const WarpRequest& element) {
    const Traffic own = traffic_of(shifted(element, span.offset), static_cast<unsigned>(span.width));
    const double off =
        all.requests == 0 ? 0 : std::abs(std::log(static_cast<double>(own.sectors) / mean(all.sectors)));
    return std::pair(off, -std::popcount(element.active));
  };
  const WarpRequest request = shifted(*std::ranges::min_element(plan.elements, {}, oddness), span.offset);
  std::uint64_t lowest = ~0ULL;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (request.is_active(lane))
      lowest = std::min(lowest, request.addresses[lane] / sector_bytes * sector_bytes);
  }
  LanePicture picture{.width = static_cast<unsigned>(span.width), .mean_sectors = mean(all.sectors)};
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (request.is_active(lane))
      picture.lanes.push_back({lane, request.addresses[lane] - lowest, span.offset});
  }
  return picture;
}

Cost cost_as_it_is(const AccessGroup& group) {
  const Cost sample = replay({group.elements, group.spans}, group.kind);
  Cost cost = sample * (static_cast<double>(group.traffic.sectors) / std::max(sample.sectors, 1.0));
  cost.bytes = static_cast<double>(group.traffic.bytes);
  return cost;
}

Cost cost_of(const PlanAfter& plan, const AccessGroup& group) {
  Cost sample;
  for (const AccessPlan& part : plan.parts) sample += replay(part, group.kind);
  const double bytes =
      plan.weight ? replay({group.elements, group.spans}, group.kind).bytes / *plan.weight : sample.bytes;
  return sample * (static_cast<double>(group.traffic.bytes) / std::max(bytes, 1e-9));
}

}  // namespace coalesce
