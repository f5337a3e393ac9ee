#pragma once

#include <string>

namespace coalesce {

struct TargetsOptions {
  std::string file;
  std::string gpu;  // "sm_90"; empty: the GPUs of this machine
};

// Prints the file's device code and whether it runs. Returns 0, or 3 if it cannot run on that GPU.
// Throws InputError for an unreadable file or a malformed --gpu.
int run_targets(const TargetsOptions& options);

}  // namespace coalesce
