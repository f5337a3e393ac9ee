#pragma once

#include "check/ast/unit_views.hpp"

namespace check {

// For `coalesce-report fix`. Reads fixes from a JSON file and answers in JSON, with the edits that make each
// one or the obstacle to it, and the sizes of the records. If the file also holds such sizes from before the
// edits were made, the answer is whether any has changed. No source is written. Throws InputError.
std::string plan_edits(const std::string& request_file, const std::vector<Unit>& units, Settings settings);

}  // namespace check
