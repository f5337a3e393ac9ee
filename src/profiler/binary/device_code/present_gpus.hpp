#pragma once

#include <vector>

#include "binary/device_code/verdict.hpp"

namespace coalesce {

// One of each capability in this machine; none if there is no driver.
std::vector<Gpu> present_gpus();

}  // namespace coalesce
