#pragma once

#include "check/core/outcome.hpp"

namespace check {

// Removes the findings that a comment hides:
//   aligned-check: ignore[RULE, ...]        on the finding's line, or alone on the line above
//   aligned-check: ignore-file[RULE, ...]   anywhere in its file
// Without a list, a comment hides every rule. A finding that stays gets a note on any misspelt rule.
void apply_suppressions(Outcome& outcome);

}  // namespace check
