#pragma once

#include <string>

#include "analysis/results/results.hpp"

namespace coalesce {

// Why a run has no advised edit, and whether its figures rule one out.
std::string no_edit_text(const RunResult& run);

}  // namespace coalesce
