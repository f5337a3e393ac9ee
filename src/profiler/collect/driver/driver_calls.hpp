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
  unknown,   // it is on none of the lists, so it could do anything
  harmless,  // it asks, or changes only objects on the host
  launch,
  graph_launch,
  graph_change,
  begin_capture,
  end_capture,
  create_stream,
  create_green_context,
  end_green_context,
  stream_wait,
  record_event,
  read_event_time,
  profiler_start,
  profiler_stop,
  load,
  unload,
  allocate,        // memory that only this process can see
  allocate_other,  // an array, or memory that the program then maps by hand
  ask_for_free_memory,
  map_physical,
  set_access,
  release,
  share_memory,   // the program gains memory that another process or device can see
  export_memory,  // one of its allocations becomes such memory
  export_physical,
  enable_peers,  // other GPUs of this process can see all of them
  change_state,  // of memory, a stream or a context, which a sample could undo or trip over
  end_context,
  synchronize,        // where a program first hears of a failure
  ask_for_internals,  // the first thing that another profiler does
};

// Whether the call must wait while another thread's launch is sampled.
inline bool disturbs_a_sample(CallRole role) {
  switch (role) {
    case CallRole::harmless:
    case CallRole::end_capture:
    case CallRole::create_stream:
    case CallRole::read_event_time:
    case CallRole::profiler_start:
    case CallRole::profiler_stop:
    case CallRole::load:
    case CallRole::synchronize:
    case CallRole::ask_for_internals: return false;
    default: return true;
  }
}

CallRole role_of(const DriverCall& call);

// All but the harmless ones, with the numbers that later drivers may use.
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
std::optional<Residence> residence_of(const DriverCall& call);

// Of an allocate or an allocate_other, on its way in. An array's is a guess.
std::uint64_t bytes_wanted_by(const DriverCall& call);

// Of a set_access: the range, if the host gains access to it.
std::optional<Allocation> range_opened_to_host(const DriverCall& call);
bool opens_to_peers(const DriverCall& call);

// Of a record_event.
struct EventRecord {
  CUevent event;
  CUstream stream;
};
EventRecord event_record_of(const DriverCall& call);

struct EventReading {
  float& milliseconds;
  CUevent start, end;
};
EventReading event_reading_of(const DriverCall& call);

// Of an allocate_other, a map_physical or an export_physical.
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
