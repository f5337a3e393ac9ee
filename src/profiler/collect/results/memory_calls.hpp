#pragma once

#include <optional>

#include "collect/driver/driver_calls.hpp"
#include "recording/memory_log.hpp"

// What a driver call does to the program's buffers.
namespace coalesce {

struct NewBuffer {
  Buffer buffer;
  bool is_stream_ordered = false;  // so its memory may still be in use under an earlier name
  bool has_contents = false;       // it is the program's own memory, which it has registered
};

// Of a call that succeeded.
std::optional<NewBuffer> buffer_made_by(const DriverCall& call);

std::optional<std::uint64_t> address_freed_by(const DriverCall& call);

struct MemoryCopy {
  Allocation source;              // from its first byte to its last
  std::uint64_t destination = 0;  // 0 for a CUDA array
};

// None unless the source could be a buffer.
std::optional<MemoryCopy> copy_made_by(const DriverCall& call);

}  // namespace coalesce
