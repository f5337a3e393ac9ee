#pragma once

#include "analysis/edits/trial.hpp"

namespace coalesce {

Finding make_finding(const Case& each, const Trial& trial);

Advice advice_in(const DiagnosedLaunch& launch, const Trial& trial);

}  // namespace coalesce
