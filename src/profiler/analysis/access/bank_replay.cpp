#include "analysis/access/bank_replay.hpp"

#include <algorithm>
#include <map>

namespace coalesce {
namespace {

double excess_of(const Traffic& traffic) {
  return static_cast<double>(traffic.wavefronts - traffic.ideal_wavefronts);
}

std::uint64_t place_in(const BankLayout& layout, std::uint64_t offset, unsigned width) {
  constexpr std::uint64_t between_fields = 1U << 20U;
  const std::uint64_t row = offset / layout.row_bytes;
  const std::uint64_t column = offset % layout.row_bytes;
  switch (layout.kind) {
    case BankLayout::Kind::padded: break;
    case BankLayout::Kind::swizzled:
      return offset - column + (column ^ row / layout.rows_per_key() * layout.unit_bytes % layout.row_bytes);
    case BankLayout::Kind::split: return column * between_fields + row * width;
  }
  return offset + row * layout.unit_bytes;
}

}  // namespace

AccessForm shared_form(const Instruction& instruction) {
  return {MemorySpace::shared, instruction.kind, instruction.path, instruction.width};
}

WarpRequest rearranged(const WarpRequest& request, unsigned width, const SharedArray& array,
                       const BankLayout& layout) {
  // The model's offsets may lack a term that all lanes share, and then start a little below the array.
  constexpr std::uint64_t rows_below = 4096;
  WarpRequest moved = request;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (!request.is_active(lane)) continue;
    const std::uint64_t lift = request.addresses[lane] < array.base ? rows_below * layout.row_bytes : 0;
    moved.addresses[lane] = place_in(layout, request.addresses[lane] - array.base + lift, width);
  }
  return moved;
}

double wavefronts_under(const Instruction& instruction, const SharedArray& array, const BankLayout& layout) {
  Traffic before, after;
  for (const WarpRequest& request : instruction.requests) {
    before += traffic_of(request, shared_form(instruction));
    after += traffic_of(rearranged(request, instruction.width, array, layout), shared_form(instruction));
  }
  const Traffic& all = *instruction.traffic;
  const auto ideal = static_cast<double>(all.ideal_wavefronts);
  if (excess_of(before) > 0) return ideal + excess_of(all) * excess_of(after) / excess_of(before);
  return static_cast<double>(all.wavefronts) +
         ideal * excess_of(after) / static_cast<double>(after.ideal_wavefronts);
}

double wavefronts_under(const SharedArray& array, const BankLayout& layout) {
  double sum = 0;
  for (const Instruction* instruction : array.instructions)
    sum += wavefronts_under(*instruction, array, layout);
  return sum;
}

std::vector<std::uint64_t> conflicting_steps(const SharedArray& array) {
  std::map<std::uint64_t, double> costs;
  for (const Instruction* instruction : array.instructions) {
    const double weight = static_cast<double>(instruction->traffic->requests) /
                          static_cast<double>(instruction->requests.size());
    for (const WarpRequest& request : instruction->requests) {
      const double excess = excess_of(traffic_of(request, shared_form(*instruction)));
      // Where several lanes take neighbouring words of a row, the step is from the start of one such run to
      // the next.
      for (unsigned lane = 1, first = 0; lane < warp_size && excess > 0; ++lane) {
        const auto apart = [&](unsigned from) {
          return static_cast<std::uint64_t>(
              std::abs(bytes_between(request.addresses[from], request.addresses[lane])));
        };
        const bool follows = request.is_active(lane - 1) && request.is_active(lane);
        if (follows && apart(lane - 1) <= instruction->width) continue;
        if (follows && apart(first) > instruction->width) costs[apart(first)] += weight * excess;
        first = lane;
      }
    }
  }
  std::vector<std::uint64_t> steps;
  steps.reserve(costs.size());
  for (const auto& [step, cost] : costs) steps.push_back(step);
  std::ranges::stable_sort(steps, std::greater(), [&](std::uint64_t step) { return costs[step]; });
  return steps;
}

}  // namespace coalesce
