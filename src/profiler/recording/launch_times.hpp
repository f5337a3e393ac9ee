#pragma once

#include <optional>

#include "recording/recording.hpp"

namespace coalesce {

// How long the launch that a profile describes takes unpatched.
std::optional<double> seconds_of(const Kernel& kernel, const AccessProfile& profile);

// How many of the kernel's launches a sample speaks for: the samples of a group share its launches.
double launches_behind(const Kernel& kernel, const Launch& sampled);

}  // namespace coalesce
