#pragma once

#include "check/input/view.hpp"

namespace check {

// Serves `coalesce-report fix`: reads fixes as JSON, and returns their edits or obstacles as JSON.
std::string plan_edits(const std::string& request_file, const std::vector<Unit>& units,
                       const Settings& settings);

}  // namespace check
