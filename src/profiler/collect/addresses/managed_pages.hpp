#pragma once

#include <cuda.h>

#include <map>
#include <vector>

#include "collect/policy/program_memory.hpp"
#include "recording/access_profile.hpp"

namespace coalesce {

// A scout draws pages of managed memory to the GPU, and the program's launch would then be spared its page
// faults.
class ManagedPages {
 public:
  // Notes which managed pages are on the host. A kernel may reach any of them, through pointers in memory.
  ManagedPages(const Launch& launch, const ProgramMemory& memory);

  // Moves back those that have left since, and waits for that. It changes no data, so failures are ignored.
  // The launch uses about `used_bytes`. Returns whether it now has pages to fetch.
  bool send_back(CUstream stream, std::uint64_t used_bytes) const;

  // Of the launch's arguments, its variables and the allocations that its sample touched, as they were at
  // first.
  std::vector<HostMemory> host_memory_of(const AccessProfile& profile) const;

 private:
  std::uint64_t bytes_on_host(const Allocation& allocation) const;

  std::map<std::uint64_t, std::vector<unsigned char>> on_host_;  // by the first page's address
  std::map<std::uint64_t, std::uint64_t> unused_arguments_;      // the bytes of each, by its address
};

}  // namespace coalesce
