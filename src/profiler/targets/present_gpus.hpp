#pragma once

#include <vector>

#include "targets/verdict.hpp"

namespace coalesce {

// One of each capability in this machine; none if there is no driver.
std::vector<Gpu> present_gpus();

}  // namespace coalesce
