#pragma once

#include "analysis/results.hpp"

namespace coalesce {

// The cause of a failed launch or load, and what to do about it.
FailureResult explain(const Failure& failure);

// What a note means for the report, with the next step.
std::string explain(const Note& note);

}  // namespace coalesce
