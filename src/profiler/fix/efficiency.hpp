#pragma once

#include "fix/measured_build.hpp"

namespace coalesce {

// In percent, over the accesses of an attempt's kernels to the memory that its fix is about: bytes used of
// the global sectors moved, or ideal of the shared wavefronts taken. With `forecasts`, as it would be.
std::optional<double> efficiency_for(const Attempt& attempt, const MeasuredBuild& build,
                                     const Forecasts& forecasts = {});

}  // namespace coalesce
