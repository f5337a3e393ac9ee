#pragma once

#include "analysis/access/evidence.hpp"
#include "analysis/results/results.hpp"

namespace coalesce {

// Whether it is one of the kernels with which cuDNN converts the images of a Python program.
bool converts_channels(const Evidence& launch);

// Given contiguous input, PyTorch launches other kernels or none, which a replay of this one cannot show.
// The speed-up of a kernel that is no longer launched is infinite.
Gain gain_of_contiguous_input(const Evidence& launch, Gain replayed);

}  // namespace coalesce
