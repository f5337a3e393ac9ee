#pragma once

#include <string>

#include "check/core/outcome.hpp"

namespace check {

// Removes the findings that a comment hides:
//   aligned-check: ignore[RULE, ...]        on the finding's line, or alone on the line above
//   aligned-check: ignore-file[RULE, ...]   anywhere in its file
// Without a list, a comment hides every rule. A finding that stays gets a note on any misspelt rule.
void apply_suppressions(Outcome& outcome);

// A baseline knows a finding by its rule, its file and the text of its line, so it survives edits elsewhere
// in the file. Paths are relative to the baseline, so it survives a move of the checkout. Both throw
// InputError.
void write_baseline(const std::string& path, const Outcome& outcome);
void apply_baseline(const std::string& path, Outcome& outcome);

}  // namespace check
