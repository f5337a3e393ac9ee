#pragma once

#include "analysis/replay.hpp"

namespace coalesce {

// What a whole launch asks of the GPU.
struct Demand {
  Cost loads;
  Cost writes;              // stores and atomics
  double thread_share = 1;  // of the launch's threads that are still needed
};

// The share of peak DRAM bandwidth that a copy reaches, and from which a kernel counts as being at the limit.
constexpr double reachable_dram_share = 0.88;
constexpr double limiting_dram_share = 0.75;

constexpr double worthwhile_speed_up = 1.15;

// Predicts from a measured launch how much faster it would run with `after` in place of `before`.
Gain predict_gain(const Device& device, const CounterSample& measured, const Demand& before,
                  const Demand& after);

}  // namespace coalesce
