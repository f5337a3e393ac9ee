#include "model/evaluate/block_sample.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

namespace coalesce::model {
namespace {

// In steps, for one kernel. Past the first, no block is evaluated only to refine an estimate.
constexpr std::uint64_t refining_budget = 200'000, whole_budget = 2'000'000;
// Addresses repeat their place in a sector every 32 blocks at most, so samples come in rounds of 32.
constexpr std::uint64_t round_size = 32, most_enumerated = 256, most_samples = 1024;

struct Span {
  std::uint32_t first = 0, count = 1;

  std::uint32_t last() const { return first + count - 1; }
};

// Visits each of `total` numbers once, from the middle, in strides near the golden section.
std::uint64_t shuffled(std::uint64_t index, std::uint64_t total) {
  std::uint64_t stride = total * 5 / 8 | 1U;
  while (std::gcd(stride, total) != 1) stride += 2;
  return (total / 2 + index * stride) % total;
}

// Irrational steps never repeat a position, and odd ones take every remainder in turn.
std::uint32_t spread_along(Span span, unsigned axis, std::uint64_t index) {
  constexpr std::array irrational_steps{0.6180339887, 0.4142135624, 0.7320508076};
  constexpr std::array<std::uint64_t, 3> odd_steps{1, 13, 21};
  const double fraction = std::fmod(0.5 + static_cast<double>(index) * irrational_steps[axis], 1.0);
  const auto position = span.first + static_cast<std::uint32_t>(fraction * span.count);
  const std::uint32_t period = span.count >= 512 ? 32 : span.count >= 32 ? 8 : 1;
  const auto remainder = (index * odd_steps[axis] + 1 + axis * (index / period)) % period;
  const auto moved = position / period * period + static_cast<std::uint32_t>(remainder);
  return moved < span.first ? moved + period : moved > span.last() ? moved - period : moved;
}

// A box of blocks that are expected to behave alike.
struct Region {
  std::array<Span, 3> spans;

  double size() const { return 1.0 * spans[0].count * spans[1].count * spans[2].count; }

  Dim3 block_at(const auto& coordinate) const {
    return {coordinate(spans[0], 0U), coordinate(spans[1], 1U), coordinate(spans[2], 2U)};
  }

  // Any first few of these are spread evenly, in position and in their remainders.
  Dim3 sample(std::uint64_t index) const {
    if (size() > most_enumerated)
      return block_at([&](Span span, unsigned axis) { return spread_along(span, axis, index); });
    std::uint64_t rest = shuffled(index, static_cast<std::uint64_t>(size()));
    return block_at([&](Span span, unsigned) {
      return span.first + static_cast<std::uint32_t>(std::exchange(rest, rest / span.count) % span.count);
    });
  }

  // Where differences are likeliest: both ends, and the block that is best aligned.
  std::vector<Dim3> probes() const {
    return {block_at([](Span span, unsigned) { return std::bit_floor(span.last()); }),
            block_at([](Span span, unsigned) { return span.first; }),
            block_at([](Span span, unsigned) { return span.last(); })};
  }
};

std::vector<Span> spans_along(std::uint32_t extent, bool is_read, bool is_known) {
  if (!is_read) return {{0, 1}};
  // Block 0 then stands for itself alone, and the others for a large grid.
  if (!is_known) return {{1, round_size}, {0, 1}};
  if (extent <= 2) return extent == 1 ? std::vector<Span>{{0, 1}} : std::vector<Span>{{0, 1}, {1, 1}};
  return {{1, extent - 2}, {0, 1}, {extent - 1, 1}};
}

class Sampler {
 public:
  Sampler(const GridToSample& grid, const std::function<BlockResult(const Dim3&)>& evaluate)
      : grid_(grid), evaluate_(evaluate) {}

  GridEstimate estimate() {
    double covered = 0, total = 0;
    for (const Region& region : regions()) {
      total += weight_of(region);
      if (covered > 0 && !can_afford(whole_budget)) continue;
      add(region);
      covered += weight_of(region);
    }
    if (grid_.blocks != 0) total = static_cast<double>(grid_.blocks);
    GridEstimate estimate{.blocks = rounded(total), .evaluated_blocks = results_.size()};
    for (const auto& sum : sums_) {
      Traffic& traffic = estimate.traffic.emplace_back();
      for (std::size_t i = 0; i < traffic_counts.size(); ++i)
        traffic.*traffic_counts[i] = rounded(sum[i] * total / covered);
      if (traffic.wavefronts == 0) traffic.bytes = std::min(traffic.bytes, traffic.sectors * sector_bytes);
    }
    return estimate;
  }

 private:
  static std::uint64_t rounded(double count) {
    return static_cast<std::uint64_t>(std::min(count + 0.5, 0x1p58));
  }

  std::array<std::uint32_t, 3> extents() const {
    const Dim3 extents = grid_.extents.value_or(Dim3{});
    return {extents.x, extents.y, extents.z};
  }

  std::vector<Region> regions() const {
    const auto along = [&](unsigned axis) {
      return spans_along(extents()[axis], grid_.is_read[axis], grid_.extents.has_value());
    };
    std::vector<Region> regions;
    for (const Span x : along(0)) {
      for (const Span y : along(1)) {
        for (const Span z : along(2)) regions.push_back({{x, y, z}});
      }
    }
    std::ranges::sort(regions, std::greater{}, &Region::size);
    return regions;
  }

  double weight_of(const Region& region) const {
    double weight = region.size();
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (!grid_.is_read[axis]) weight *= extents()[axis];
      if (!grid_.extents && region.spans[axis].count > 1) weight *= 1.0 * assumed_extent / round_size;
    }
    return weight;
  }

  bool can_afford(std::uint64_t budget) const {
    return !has_stopped_ && steps_ < budget / (grid_.is_frugal ? 16 : 1);
  }

  const std::vector<Traffic>& traffic_of(const Dim3& block) {
    if (const auto known = results_.find(block); known != results_.end()) return known->second;
    BlockResult result = evaluate_(block);
    steps_ += result.steps;
    has_stopped_ = result.is_last;
    return results_[block] = std::move(result.traffic);
  }

  bool seems_uniform(const Region& region) {
    const auto& first = traffic_of(region.sample(0));
    std::vector<Dim3> others = region.probes();
    if (grid_.is_frugal) others.resize(1);
    const std::size_t essential = others.size();
    for (std::uint64_t i = 1; i < 8 && !grid_.is_frugal; ++i) others.push_back(region.sample(i));
    for (std::size_t i = 0;
         i < others.size() && can_afford(i < essential ? whole_budget / 2 : refining_budget); ++i) {
      if (traffic_of(others[i]) != first) return false;
    }
    return true;
  }

  void add(const Region& region) {
    const auto whole =
        region.size() <= most_enumerated ? static_cast<std::uint64_t>(region.size()) : most_samples;
    const std::uint64_t wanted = seems_uniform(region) ? 1 : whole;
    std::uint64_t count = 1;
    for (; count < wanted; ++count) {
      const bool starts_round = count % round_size == 0;
      if (!can_afford(starts_round ? refining_budget : whole_budget)) break;
      traffic_of(region.sample(count));
    }
    const double weight = weight_of(region) / static_cast<double>(count);
    for (std::uint64_t i = 0; i < count; ++i) {
      const auto& traffic = traffic_of(region.sample(i));
      sums_.resize(traffic.size());
      for (std::size_t site = 0; site < traffic.size(); ++site) {
        for (std::size_t k = 0; k < traffic_counts.size(); ++k)
          sums_[site][k] += weight * static_cast<double>(traffic[site].*traffic_counts[k]);
      }
    }
  }

  const GridToSample& grid_;
  const std::function<BlockResult(const Dim3&)>& evaluate_;
  std::map<Dim3, std::vector<Traffic>> results_;
  std::vector<std::array<double, traffic_counts.size()>> sums_;
  std::uint64_t steps_ = 0;
  bool has_stopped_ = false;
};

}  // namespace

GridEstimate sample_grid(const GridToSample& grid, const std::function<BlockResult(const Dim3&)>& evaluate) {
  return Sampler(grid, evaluate).estimate();
}

}  // namespace coalesce::model
