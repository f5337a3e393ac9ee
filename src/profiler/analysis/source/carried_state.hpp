#pragma once

#include "analysis/source/words.hpp"

namespace coalesce {

// Whether a round of a loop needs a value that an earlier round computed, as in a filter, a hash or a running
// sum. A total or a maximum that the loop only adds to does not count, since lanes can share that work.
bool carries_state(WordSpan body, std::string_view counter);

// The variables that the loop adds to, or keeps a maximum or a choice in, and does not declare.
std::vector<std::string> totals_in(WordSpan body, std::string_view counter);

// Whether the name is that of a random number generator's function, whose state goes from call to call.
bool draws_at_random(std::string_view name);

// Those that it sets together under a test of one of them, as in `if (x < least) { least = x; where = i; }`.
std::vector<std::string> bests_in(WordSpan body);

}  // namespace coalesce
