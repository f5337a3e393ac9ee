#pragma once

#include "report/wording.hpp"

namespace coalesce {

// For the fixes of narrow accesses, padding, local memory, bank conflicts and contended atomics.
FixWords space_fix_words(const Fix& fix);

}  // namespace coalesce
