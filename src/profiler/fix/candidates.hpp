#pragma once

#include "fix/measured_build.hpp"

namespace coalesce {

// One attempt for each fix that the profile calls for, the most promising first.
std::vector<Attempt> attempts_for(const MeasuredBuild& profile);

}  // namespace coalesce
