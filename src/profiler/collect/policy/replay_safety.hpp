#pragma once

#include <string_view>

#include "binary/wait_loops.hpp"

namespace coalesce {

struct WaitEvidence {
  std::string_view name;  // demangled
  WaitScope loop = WaitScope::none;
  bool cooperative = false;
  bool kernels_can_overlap = false;  // the program uses more than the default stream
};

// A sampled kernel runs alone while its launch call blocks, so one that waits for anything outside itself
// would never end. Returns why this one might, or null.
inline const char* why_sampling_could_hang(const WaitEvidence& kernel) {
  const auto mentions = [&](std::string_view word) {
    return kernel.name.find(word) != std::string_view::npos;
  };
  const auto head = kernel.name.substr(0, kernel.name.find_first_of("<("));
  if (head.find("nccl") != std::string_view::npos || head.find("nvshmem") != std::string_view::npos) {
    return "it communicates with other ranks, so sampling could hang it (--sample-waiting-kernels tries)";
  }
  // CUB's scans wait only for earlier blocks of the same launch.
  if (mentions("cub::")) return nullptr;
  if (kernel.loop == WaitScope::system ||
      (kernel.loop == WaitScope::device && kernel.kernels_can_overlap && !kernel.cooperative)) {
    return "it polls a flag that the host or another kernel may set, so sampling could hang it "
           "(--sample-waiting-kernels tries)";
  }
  return nullptr;
}

}  // namespace coalesce
