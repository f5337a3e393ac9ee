#pragma once

#include "recording/recording.hpp"

namespace coalesce {

// The collector keeps launches apart by their arguments and their duration. This joins the groups that the
// samples show to be alike. A group that is left without a sample is one that nothing is known of.
void pool_like_launches(Kernel& kernel);

// The share of a group's launches that are like a sample.
double share_like_a_sample(const Kernel& kernel, std::uint32_t index);

}  // namespace coalesce
