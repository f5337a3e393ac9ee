#pragma once

#include "check/core/outcome.hpp"
#include "check/input/view.hpp"

namespace check {

// --fix. Afterwards `outcome` is what `check_again` found in the edited files, with the reason for each
// finding that stays.
void fix_findings(const std::vector<Unit>& units, const Settings& settings, Outcome& outcome,
                  const std::function<Outcome()>& check_again);

}  // namespace check
