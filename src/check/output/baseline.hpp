#pragma once

#include <string>

#include "check/core/outcome.hpp"

namespace check {

// A baseline knows a finding by its rule, its file and the text of its line, so it survives edits elsewhere
// in the file. Paths are relative to the baseline, so it survives a move of the checkout. Both throw
// InputError.
void write_baseline(const std::string& path, const Outcome& outcome);
void apply_baseline(const std::string& path, Outcome& outcome);

}  // namespace check
