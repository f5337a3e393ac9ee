#pragma once

#include <cuda.h>

#include <cstdint>
#include <string>
#include <vector>

#include "collect/driver/kernel_call.hpp"
#include "recording/access_profile.hpp"

#define COALESCE_CALL(name) CUPTI_DRIVER_TRACE_CBID_##name

namespace coalesce {

// A driver call on its way in or out. CUPTI and the Sanitizer API number and describe them alike.
struct DriverCall {
  std::uint32_t id = 0;
  const char* name = nullptr;
  const void* parameters = nullptr;
  CUresult* result = nullptr;  // null on the way in
  CUcontext context = nullptr;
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
  allocate,         // device memory that only this context can see
  create_physical,  // memory that the program then maps by hand
  map_physical,
  release,
  share_memory,   // the program gains memory that the host or another process can see
  export_memory,  // one of its allocations becomes such memory
  enable_peers,   // all of them do
  change_state,   // of memory or a context, which a replay could undo or trip over
  end_context,
  synchronize,        // where a program first hears of a failure
  ask_for_internals,  // the first thing that another profiler does
};

// Whether the call must wait while another thread's launch is sampled.
inline bool disturbs_a_sample(CallRole role) {
  switch (role) {
    case CallRole::unwatched:
    case CallRole::end_capture:
    case CallRole::create_stream:
    case CallRole::profiler_start:
    case CallRole::profiler_stop:
    case CallRole::load:
    case CallRole::synchronize:
    case CallRole::ask_for_internals: return false;
    default: return true;
  }
}

CallRole role_of(std::uint32_t id);
std::vector<std::uint32_t> calls_to_watch();

// The runtime's calls that only ask about a kernel. Libraries use them to find out which ones a GPU has.
std::vector<std::uint32_t> runtime_look_ups();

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

// Of an allocate that succeeded.
Allocation allocation_of(const DriverCall& call);

// Of a create_physical or a map_physical.
struct PhysicalMemory {
  std::uint64_t handle = 0;
  bool is_on_device = false;  // known when it is created
  Allocation mapping;
};
PhysicalMemory physical_memory_of(const DriverCall& call);

// Of a release or an export_memory.
Allocation range_of(const DriverCall& call);

template <class Parameters>
const Parameters& as(const DriverCall& call) {
  return *static_cast<const Parameters*>(call.parameters);
}

}  // namespace coalesce
