#include <cmath>

#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/gain/pressure.hpp"

namespace coalesce {

// The grid is so much larger than the work that starting its blocks takes the time.
std::vector<Finding> idle_blocks(const Evidence& evidence) {
  constexpr double least_starting_share = 0.25;
  if (!is_users_launch(evidence) || !evidence.profile.why_stopped.empty()) return {};
  const double working = evidence.working_share;
  const auto now = working <= most_working_share ? pressure_of(evidence) : std::nullopt;
  // The limits allow for SMs that wait for a long block, but blocks start no slower for that.
  if (!now || now->share(Limit::block_starts) / now->work.imbalance < least_starting_share) return {};
  Limits limits = now->limits;
  for (const Limit limit : {Limit::block_starts, Limit::latency, Limit::arithmetic}) limits[limit] *= working;
  const Gain gain = now->gain_at(limits.combined(now->measured.gpu.timing.fixed_seconds));
  if (!is_clear_gain(evidence, gain, worthwhile_speed_up, least_saving(evidence))) return {};
  Finding finding = launch_finding({evidence}, gain,
                                   remark(RemarkKind::most_warps_idle, 100 * (1 - working), now->work.blocks),
                                   common::ShrinkGrid{});
  finding.advice.after =
      remark(RemarkKind::other_blocks, now->work.blocks, std::ceil(working * now->work.blocks));
  return {finding};
}

}  // namespace coalesce
