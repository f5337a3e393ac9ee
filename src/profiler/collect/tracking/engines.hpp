#pragma once

#include "collect/tracking/collection.hpp"

namespace coalesce {

// Each subscribes to the driver's calls, or throws. What they make is never destroyed: the driver still calls
// back while the program's static objects are torn down.
void start_address_engine(Collection& collection, const void* patch_image);
void start_counter_engine(Collection& collection);

}  // namespace coalesce
