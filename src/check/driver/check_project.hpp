#pragma once

#include "check/driver/check_unit.hpp"

namespace check {

struct ProjectResult {
  Outcome outcome;
  std::vector<std::string> log;  // for each file, the views that were parsed
};

const Rules& all_rules();

// Runs the work for each index below `count`, on threads with room for the parser.
void in_parallel(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work);

// Checks the files in parallel. The result does not depend on the number of jobs.
ProjectResult check_project(const std::vector<Unit>& units, const Settings& settings,
                            const Rules& rules = all_rules());

}  // namespace check
