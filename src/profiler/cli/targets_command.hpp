#pragma once

#include <string>

namespace CLI {
class App;
}

namespace coalesce {

struct TargetsOptions {
  std::string file;
  std::string gpu;  // "sm_90"; empty: the GPUs of this machine
};

// Adds FILE and --gpu to the `targets` subcommand.
void add_targets_options(CLI::App& command, TargetsOptions& options);

// Prints the file's device code and whether it runs. Returns 0, or 3 if it cannot run on that GPU.
// Throws InputError for an unreadable file or a malformed --gpu.
int run_targets(const TargetsOptions& options);

}  // namespace coalesce
