#pragma once

#include "collect/driver/driver_calls.hpp"
#include "collect/tracking/graph_registry.hpp"

namespace coalesce {

// Tells the registry of a graph_change that succeeded.
void follow_graph_change(const DriverCall& call, GraphRegistry& graphs);

}  // namespace coalesce
