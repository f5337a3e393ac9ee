#include "compare/variation.hpp"

namespace coalesce {
namespace {

// Beyond this, values are too far apart for a comparison to mean anything.
constexpr double widest_spread = 0.005;

// A few runs show only part of the spread.
constexpr double margin = 10;

// Fewer values may agree in every plain run by chance.
constexpr std::uint64_t enough_values = 256;

}  // namespace

void Variation::learn(const Deviation& between_plain_runs, std::size_t moment) {
  const Deviation& seen = between_plain_runs;
  if (seen.differing == 0) return;
  loses_small_values_ |= seen.zeroed > 0;
  if (seen.is_shuffled && seen.is_whole && seen.largest > rounding_bound(seen.kind)) {
    is_shuffled_ = true;
  } else if (seen.largest <= std::max(widest_spread, rounding_bound(seen.kind))) {
    spread_ = std::max({spread_, seen.largest, std::numeric_limits<double>::epsilon()});
  } else {
    lost_from_ = std::min(lost_from_, moment);
  }
}

Variation::Verdict Variation::judge(const Deviation& deviation, std::size_t moment,
                                    ComparedData& compared) const {
  if (is_lost_by(moment) || (!always_repeats() && deviation.compared < enough_values))
    return Verdict::unrepeatable;
  if (deviation.differing == 0) return Verdict::same;
  if (is_shuffled_ && !deviation.is_whole) return Verdict::unrepeatable;
  if (is_shuffled_ && deviation.is_shuffled) return Verdict::same;
  const double bound = std::max(margin * spread_, rounding_bound(deviation.kind));
  if (bound == 0 || deviation.largest > bound || (deviation.has_lost_small_values() && !loses_small_values_))
    return Verdict::differs;
  compared.largest_deviation = std::max(compared.largest_deviation, deviation.largest);
  compared.bound = std::max(compared.bound, bound);
  return spread_ > 0 ? Verdict::within_spread : Verdict::within_rounding;
}

}  // namespace coalesce
