#pragma once

#include "recording/recording.hpp"

namespace coalesce {

// The recording, with what its source lines tell of each instruction: its true line, and the variables in
// shared or local memory that the line names. The result is for the analysis, and is never saved.
Recording with_source_read(Recording recording);

}  // namespace coalesce
