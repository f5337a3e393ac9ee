#pragma once

#include <cuda.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "collect/tracking/graph_registry.hpp"
#include "collect/tracking/kernel_call.hpp"

namespace coalesce {

// A driver call on its way in or out. CUPTI and the Sanitizer API number and describe them alike.
struct DriverCall {
  std::uint32_t id = 0;
  const char* name = nullptr;
  const void* parameters = nullptr;
  const CUresult* result = nullptr;  // null on the way in
};

// What a driver entry point means to the collector.
enum class CallRole : std::uint8_t {
  unwatched,
  launch,
  graph_launch,
  graph_change,
  begin_capture,
  end_capture,
  create_stream,
  stream_wait,
  profiler_start,
  profiler_stop,
  load,
  unload,
  change_state,  // of memory or a context, which a replay could undo or trip over
  may_fail,      // where a program first hears of a failure
};

// Whether the call must wait while another thread's launch is sampled.
inline bool disturbs_a_sample(CallRole role) {
  return role == CallRole::launch || role == CallRole::graph_launch || role == CallRole::graph_change ||
         role == CallRole::begin_capture || role == CallRole::stream_wait || role == CallRole::change_state;
}

CallRole role_of(std::uint32_t id);
std::vector<std::uint32_t> calls_to_watch();

KernelCall kernel_call_of(const DriverCall& call);

struct GraphLaunch {
  CUgraphExec& executable;  // the call's own argument
  CUstream stream;
};
GraphLaunch graph_launch_of(const DriverCall& call);

// Null unless the call loads an image from memory.
const void* image_of(const DriverCall& call);

// Empty unless the call looks a kernel up by name.
std::string kernel_looked_up(const DriverCall& call);

// Tells the registry of a graph_change that succeeded.
void follow_graph_change(const DriverCall& call, GraphRegistry& graphs);

}  // namespace coalesce
