#pragma once

#include <optional>

#include "recording/recording.hpp"

namespace coalesce {

// The counter engine's timed sample of a launch like the one that a profile describes, or null.
const CounterSample* timed_counters_of(const Kernel& kernel, const AccessProfile& profile);

// How long the launch that a profile describes takes unpatched.
std::optional<double> seconds_of(const Kernel& kernel, const AccessProfile& profile);

// How many of the kernel's launches a sample speaks for: those of its group that are nearer to it in
// the run than to another sample, or an equal share if kinds of launch alternate.
double launches_behind(const Kernel& kernel, const Launch& sampled);

}  // namespace coalesce
