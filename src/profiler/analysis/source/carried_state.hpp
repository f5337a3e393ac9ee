#pragma once

#include "analysis/source/words.hpp"

namespace coalesce {

// Whether a round of a loop needs a value that an earlier round computed, as in a filter, a hash or a running
// sum. A total or a maximum that the loop only adds to does not count, since lanes can share that work.
bool carries_state(WordSpan body, std::string_view counter);

}  // namespace coalesce
