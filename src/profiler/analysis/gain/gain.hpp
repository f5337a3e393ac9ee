#pragma once

#include "analysis/access/replay.hpp"

namespace coalesce {

// The share of peak DRAM bandwidth from which a kernel counts as being at the limit.
constexpr double limiting_dram_share = 0.75;

constexpr double worthwhile_speed_up = 1.15;

// Predicts from a measured launch of the same shape how much faster it would run under the fix.
Gain predict_gain(const ReplayedLaunch& launch);

}  // namespace coalesce
