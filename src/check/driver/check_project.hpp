#pragma once

#include "check/driver/check_unit.hpp"
#include "check/driver/size_guard.hpp"

namespace check {

struct ProjectResult {
  Outcome outcome;
  Repairs repairs;
  std::vector<std::string> log;  // for each file, the views that were parsed
  Sizes sizes;                   // in the files of which every view was consulted
};

const Rules& all_rules();

// Checks the files in parallel. The result does not depend on the number of jobs.
ProjectResult check_project(const std::vector<Unit>& units, const Settings& settings,
                            const Rules& rules = all_rules());

}  // namespace check
