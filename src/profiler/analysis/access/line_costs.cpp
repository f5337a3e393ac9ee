#include "analysis/access/line_costs.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>
#include <span>

#include "analysis/results/figures.hpp"

namespace coalesce {
namespace {

// Blocks that run equally often, but for those in the regions inside it.
struct Region {
  // `rest` follows a way out that most warps do not take, and `rare` is a slow path.
  enum class Kind { function, loop, branch, rest, rare };

  Kind kind = Kind::function;
  std::size_t first = 0, end = 0;
  std::size_t parent = 0;
  std::optional<double> counted;         // by the sample
  double in_branches = 0, in_loops = 0;  // the most that was counted inside it
};

// What the accesses do not show.
struct Unknowns {
  double taken_share = 0.5;  // of a branch
  double iterations = 2;
};

class CodeFlow {
 public:
  CodeFlow(std::span<const CodeBlock> blocks, const AccessProfile& profile)
      : blocks_(blocks), warps_(static_cast<double>(profile.counted_warps)), region_of_(blocks.size()) {
    std::set<std::size_t> starts{0, blocks.size()};
    for (const CodeBlock& block : blocks) {
      if (block.end == BlockEnd::call) starts.insert(block_at(block.target));
    }
    for (auto start = starts.begin(); *start < blocks.size(); ++start)
      add_function(*start, *std::next(start));
    add_counts(profile);
  }

  // Calls `take` with each line of each block, and how often the counted warps ran it.
  void visit(const Unknowns& unknowns, const auto& take) const {
    std::vector<double> runs(regions_.size()), calls(blocks_.size() + 1);
    calls.front() = warps_;
    for (std::size_t next = 0, at = 0; at < blocks_.size(); ++at) {
      for (; next < regions_.size() && regions_[next].first == at; ++next) {
        const Region& region = regions_[next];
        runs[next] = runs_of(region, region.kind == Region::Kind::function ? calls[at] : runs[region.parent],
                             unknowns);
      }
      const CodeBlock& block = blocks_[at];
      const double times = runs[region_of_[at]];
      for (const LineCode& line : block.lines) take(line, times);
      if (block.end != BlockEnd::call || block.lines.empty()) continue;
      // The math library's routines have no lines, so they count for the one that calls them.
      const auto routine = routines_.find(block_at(block.target));
      if (routine == routines_.end()) {
        calls[block_at(block.target)] += times;
      } else {
        constexpr double usual_path = 0.8;
        LineCode called = routine->second;
        called.source = block.lines.back().source;
        take(called, usual_path * times);
      }
    }
  }

  double instructions(const Unknowns& unknowns) const {
    double sum = 0;
    visit(unknowns, [&](const LineCode& line, double times) { sum += times * line.instructions; });
    return sum;
  }

 private:
  std::size_t block_at(std::uint64_t offset) const {
    return std::ranges::lower_bound(blocks_, offset, {}, &CodeBlock::offset) - blocks_.begin();
  }

  bool is_slow_path(std::size_t first, std::size_t end) const {
    constexpr std::size_t most_blocks = 2, most_instructions = 12;
    if (end - first > most_blocks || blocks_[first].end != BlockEnd::call) return false;
    std::size_t count = 0;
    for (const CodeBlock& block : blocks_.subspan(first, end - first)) {
      for (const LineCode& line : block.lines) count += line.instructions;
    }
    return count <= most_instructions;
  }

  // A jump back closes a loop, and a jump ahead skips a branch.
  std::vector<Region> regions_in(std::size_t first, std::size_t end) const {
    using enum Region::Kind;
    std::vector<Region> found;
    std::size_t last_exit = first;
    for (std::size_t at = first; at < end; ++at) {
      const CodeBlock& block = blocks_[at];
      const std::size_t target = std::clamp(block_at(block.target), first, end);
      if (block.end == BlockEnd::exit) {
        found.push_back({block.is_conditional ? rest : branch, at + 1, end});
        if (!block.is_conditional) last_exit = at;
      } else if (block.end == BlockEnd::jump && target > at) {
        const bool ends_slow_path = !found.empty() && found.back().kind == rare && found.back().end == at + 1;
        found.push_back({ends_slow_path                 ? rest
                         : is_slow_path(at + 1, target) ? rare
                                                        : branch,
                         at + 1, target});
      } else if (block.end == BlockEnd::jump &&
                 (block.is_conditional || (target >= last_exit && target < at))) {
        // Code that lies behind the exit also jumps back, to where it was called for.
        found.push_back({loop, target, at + 1});
      }
    }
    std::erase_if(found, [](const Region& region) { return region.first >= region.end; });
    std::ranges::stable_sort(found, {}, [](const Region& region) {
      return std::tuple(region.first, SIZE_MAX - region.end, region.kind == loop);
    });
    return found;
  }

  void add_function(std::size_t first, std::size_t end) {
    LineCode whole;
    std::set<std::optional<SourceLocation>> lines;
    for (const CodeBlock& block : blocks_.subspan(first, end - first)) {
      for (const LineCode& line : block.lines) {
        whole = {{},
                 whole.instructions + line.instructions,
                 whole.specials + line.specials,
                 whole.doubles + line.doubles};
        if (lines.size() < 2) lines.insert(line.source);
      }
    }
    if (first > 0 && lines.size() < 2) routines_[first] = whole;
    std::vector<std::size_t> open{regions_.size()};
    regions_.push_back({Region::Kind::function, first, end});
    const std::vector<Region> found = regions_in(first, end);
    auto next = found.begin();
    for (std::size_t at = first; at < end; ++at) {
      while (regions_[open.back()].end <= at) open.pop_back();
      for (; next != found.end() && next->first == at; ++next) {
        Region region = *next;
        const Region& around = regions_[open.back()];
        if (region.end > around.end && around.kind == Region::Kind::loop) region.kind = Region::Kind::rest;
        region.end = std::min(region.end, around.end);
        region.parent = open.back();
        open.push_back(regions_.size());
        regions_.push_back(region);
      }
      region_of_[at] = open.back();
    }
  }

  void add_counts(const AccessProfile& profile) {
    std::map<std::uint64_t, double> requests;
    for (const auto& of_space : profile.instructions) {
      for (const Instruction& access : of_space)
        requests[access.offset] += static_cast<double>(access.traffic.value_or(Traffic{}).requests);
    }
    for (std::size_t at = 0; at < blocks_.size(); ++at) {
      std::optional<double>& counted = regions_[region_of_[at]].counted;
      if (blocks_[at].access) counted = std::max(counted.value_or(0), requests[*blocks_[at].access]);
    }
    for (const Region& region : regions_ | std::views::reverse) {
      if (region.kind == Region::Kind::function) continue;
      Region& around = regions_[region.parent];
      const double own = region.counted.value_or(region.in_branches);
      double& most = region.kind == Region::Kind::loop ? around.in_loops : around.in_branches;
      most = std::max(most, own);
      around.in_loops = std::max(around.in_loops, region.in_loops);
    }
  }

  static double runs_of(const Region& region, double around, const Unknowns& unknowns) {
    using enum Region::Kind;
    if (region.counted) return *region.counted;
    double runs = around;
    if (region.kind == rare) runs = 0;
    if (region.kind == branch && region.in_loops == 0) runs *= unknowns.taken_share;
    if (region.kind == loop)
      runs = region.in_loops > 0 ? std::sqrt(around * region.in_loops) : around * unknowns.iterations;
    return std::max(runs, region.in_branches);
  }

  std::span<const CodeBlock> blocks_;
  double warps_;
  std::vector<Region> regions_;  // each after the one around it
  std::vector<std::size_t> region_of_;
  std::map<std::size_t, LineCode> routines_;  // by their first block
};

// Branches are tried first, since most kernels have some short loop that would take up any error.
Unknowns fitted(const CodeFlow& flow, double instructions) {
  constexpr int steps = 24;
  constexpr double most_iterations = 1e7, least_explained = 0.8;
  const bool has_unseen_loop = flow.instructions({.taken_share = 1}) < least_explained * instructions;
  const auto unknowns_at = [&](double place) {
    return has_unseen_loop ? Unknowns{.iterations = std::pow(most_iterations, place)} : Unknowns{place};
  };
  double low = 0, high = 1;
  for (int step = 0; step < steps; ++step) {
    const double middle = (low + high) / 2;
    (flow.instructions(unknowns_at(middle)) < instructions ? low : high) = middle;
  }
  return unknowns_at(low);
}

}  // namespace

std::vector<LineCost> line_costs_of(const Kernel& kernel, const AccessProfile& profile) {
  constexpr double most_error = 1.5;
  const HardwareCounts counts = profile.native.value_or(NativeLaunch{}).counts.value_or(HardwareCounts{});
  const auto scale = scale_to_launch(profile);
  if (kernel.blocks.empty() || !scale || !profile.observed[MemorySpace::shared]) return {};
  const CodeFlow flow(kernel.blocks, profile);
  const Unknowns unknowns = counts.instructions ? fitted(flow, *counts.instructions / *scale) : Unknowns{};
  const double all = flow.instructions(unknowns), counted = counts.instructions.value_or(*scale * all);
  // With no count to fit, the estimate must not depend on how long the unseen loops are.
  constexpr double many_iterations = 1000;
  const double other =
      counts.instructions ? counted / *scale : flow.instructions({.iterations = many_iterations});
  if (all <= 0 || std::max(all, other) > most_error * std::min(all, other)) return {};
  std::map<SourceLocation, LineCost> by_line;
  double specials = 0;
  flow.visit(unknowns, [&](const LineCode& line, double times) {
    const double runs = times / all * counted;
    specials += runs * line.specials;
    if (!line.source) return;
    LineCost& cost = by_line.try_emplace(*line.source, LineCost{*line.source}).first->second;
    cost.instructions += runs * line.instructions;
    cost.specials += runs * line.specials;
    cost.lookups += runs * line.lookups;
    cost.doubles += runs * line.doubles;
    cost.share = cost.instructions / counted;
  });
  // The special function unit is counted too, and takes no part in the fit, so it can check it.
  constexpr double least_telling_share = 0.01;
  const double counted_specials = counts.special_instructions.value_or(specials);
  if (std::abs(specials - counted_specials) > least_telling_share * counted &&
      std::max(specials, counted_specials) > most_error * std::min(specials, counted_specials))
    return {};
  std::vector<LineCost> costs;
  std::ranges::copy(by_line | std::views::values, std::back_inserter(costs));
  std::ranges::stable_sort(costs, std::greater(), &LineCost::instructions);
  return costs;
}

}  // namespace coalesce
