#pragma once

#include "recording/recording.hpp"

namespace coalesce {

// Checks the indices, sizes and counts that the analysis relies on and does not check again. Throws
// InputError with the cause.
void validate(const Recording& recording);

}  // namespace coalesce
