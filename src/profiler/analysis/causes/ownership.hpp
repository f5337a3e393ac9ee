#pragma once

#include "analysis/causes/diagnosis.hpp"

namespace coalesce {

// Leaves only fixes that the user can make: none edits a library, and none is CUDA C++ for a Python kernel.
Diagnosis within_users_reach(Diagnosis diagnosis, const GroupEvidence& evidence);

// For a fault that wastes no sector. The caller of a library can do nothing about one, but for its own
// struct.
bool is_within_users_reach(const Finding& finding, const Origin& origin);

}  // namespace coalesce
