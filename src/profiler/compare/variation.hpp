#pragma once

#include <limits>

#include "analysis/results/comparison.hpp"
#include "compare/value_deviation.hpp"

namespace coalesce {

// How much one column differs between plain runs, and so how much it may differ after an edit.
class Variation {
 public:
  enum class Verdict { same, within_spread, within_rounding, unrepeatable, differs };

  // `moment` orders the times at which the column was seen.
  void learn(const Deviation& between_plain_runs, std::size_t moment);

  bool has_been_seen() const { return spread_ > 0 || is_shuffled_ || !always_repeats(); }
  bool is_lost_by(std::size_t moment) const { return moment >= lost_from_; }
  bool always_repeats() const { return lost_from_ == never; }

  // Also notes in `compared` how close the values had to be.
  Verdict judge(const Deviation& deviation, std::size_t moment, ComparedData& compared) const;

 private:
  static constexpr std::size_t never = std::numeric_limits<std::size_t>::max();

  double spread_ = 0;
  bool is_shuffled_ = false;
  bool loses_small_values_ = false;
  std::size_t lost_from_ = never;  // the first moment at which plain runs were far apart
};

}  // namespace coalesce
