#pragma once

#include "analysis/results/results.hpp"

namespace coalesce {

RunResult analyse(const Recording& observed);

}  // namespace coalesce
