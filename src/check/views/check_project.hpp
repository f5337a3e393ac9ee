#pragma once

#include "check/views/check_unit.hpp"

namespace check {

struct ProjectResult {
  Outcome outcome;
  Repairs repairs;
  std::vector<std::string> log;  // for each file, the views that were parsed
};

// Checks the files in parallel. The result does not depend on the number of jobs.
ProjectResult check_project(const std::vector<Unit>& units, const Settings& settings);

}  // namespace check
