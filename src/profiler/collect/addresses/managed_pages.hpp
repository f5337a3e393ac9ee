#pragma once

#include <cuda.h>

#include <map>
#include <vector>

#include "recording/launch.hpp"

namespace coalesce {

// A scout draws pages of managed memory to the GPU, and the program's launch would then be spared its page
// faults.
class ManagedPages {
 public:
  // Notes which pages of the launch's arguments and variables are on the host.
  explicit ManagedPages(const Launch& launch);

  // Moves back those that have left since, and waits for that. It changes no data, so failures are ignored.
  void send_back(CUstream stream) const;

 private:
  std::map<std::uint64_t, std::vector<unsigned char>> on_host_;  // by the first page's address
};

}  // namespace coalesce
