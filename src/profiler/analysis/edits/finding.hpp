#pragma once

#include "analysis/edits/trial.hpp"

namespace coalesce {

Finding make_finding(const Fault& fault, const Trial& trial);

Advice advice_in(const Evidence& launch, const Trial& trial);

}  // namespace coalesce
