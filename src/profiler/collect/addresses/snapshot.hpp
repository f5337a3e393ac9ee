#pragma once

#include <cuda.h>

#include <vector>

#include "collect/addresses/access_table.hpp"
#include "collect/policy/program_memory.hpp"

namespace coalesce {

// The private memory that a launch's arguments point into, up to `most_bytes` in all. Of an allocation that
// is too large, such as a framework's pool, it takes what follows each pointer.
std::vector<table::Range> ranges_to_save(const Launch& launch, const ProgramMemory& memory,
                                         std::uint64_t most_bytes);

// A copy of some of the program's memory, so that a patched launch can be undone and made again natively.
class Snapshot {
 public:
  static constexpr std::uint64_t most_bytes = 4ULL << 30U;

  // Allocating takes far longer than copying a little, so each context keeps this much room.
  static constexpr std::uint64_t kept_bytes = 8ULL << 20U;

  // Queues the copies on `stream`. It holds fewer ranges, or none, if the GPU has no room.
  Snapshot(const Launch& launch, const ProgramMemory& memory, CUdeviceptr kept_room, CUstream stream);
  ~Snapshot();
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;

  const std::vector<table::Range>& ranges() const { return ranges_; }

  // Puts back the ranges that have their bit in `written`, and waits for that.
  CUresult restore(unsigned written) const;

  // The driver takes no calls while it ends a context, and frees the copy itself.
  void abandon() { allocated_ = 0; }

 private:
  std::vector<table::Range> ranges_;
  std::vector<CUdeviceptr> copies_;
  CUdeviceptr allocated_ = 0;
  CUstream stream_;
};

}  // namespace coalesce
