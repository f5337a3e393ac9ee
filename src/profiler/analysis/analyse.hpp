#pragma once

#include "analysis/results.hpp"

namespace coalesce {

RunResult analyse(const Recording& recording);

}  // namespace coalesce
