#pragma once

#include "recording/recording.hpp"

namespace coalesce {

// Whether some launches ran only patched, so that nothing says how long they take.
bool lacks_times(const Recording& recording);

// Takes those times from a run of the same program in which nothing was patched.
void add_times(Recording& recording, const Recording& timed);

}  // namespace coalesce
