#pragma once

#include "collect/tracking/collection.hpp"

namespace coalesce {

// Device code: addresses/patch.cu and addresses/scout_helpers.cu.
struct ScoutImages {
  const void* patch = nullptr;
  const void* helpers = nullptr;
};

// Each subscribes to the driver's calls, or throws. What they make is never destroyed: the driver still calls
// back while the program's static objects are torn down.
void start_address_engine(Collection& collection, const ScoutImages& images);
void start_counter_engine(Collection& collection);

}  // namespace coalesce
