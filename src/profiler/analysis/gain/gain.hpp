#pragma once

#include "analysis/access/replayed_launch.hpp"

namespace coalesce {

// The share of peak DRAM bandwidth from which a kernel counts as being at the limit.
constexpr double limiting_dram_share = 0.75;

constexpr double worthwhile_speed_up = 1.15;

// Sets the factor and what follows from it. `all_seconds` are those of the launches that it is for.
Gain with_speed_up(Gain gain, double speed_up, double all_seconds);

// Predicts from a measured launch how much faster, or slower, it would run under the fix.
Gain predict_gain(const ReplayedLaunch& launch);

// If the launch took only the time that its own accesses and instructions explain. None if it was not timed.
std::optional<Gain> gain_without_stalls(const Evidence& launch);

struct ShapeGain {
  double share = 0;  // of its kernel's time
  const Gain* gain = nullptr;
};

// Of a kernel that is launched in several shapes. It stays that of the `lead` unless each has one factor.
Gain over_shapes(Gain lead, const std::vector<ShapeGain>& shapes);

// What keeps the launch, as it is, from running faster. Nothing if it was not timed.
Remark limit_of(const ReplayedLaunch& launch);

// Whether that limit is a grid too small for the GPU.
bool leaves_gpu_idle(const Remark& limit);

}  // namespace coalesce
