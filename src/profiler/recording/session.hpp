#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace coalesce {

// Names the private folder through which the launcher and the collectors in the program's processes talk.
constexpr const char* session_variable = "COALESCE_SESSION";

// These name the files of NVIDIA's libraries. The launcher sets them unless the user has.
constexpr const char* cupti_variable = "COALESCE_CUPTI";
constexpr const char* sanitizer_variable = "COALESCE_SANITIZER";

// A pointer among a kernel's arguments, through which a profile saw stores and nothing else.
struct OutputArgument {
  std::string kernel;  // demangled
  std::uint32_t parameter = 0;
  std::uint32_t offset = 0;

  bool operator==(const OutputArgument&) const = default;
};

// Asks the collectors to log what kernels leave in memory, and to measure nothing.
struct MemoryWatch {
  std::string folder;
  std::uint8_t fresh_byte = 0;  // fills every new allocation
  double patience_seconds = 0;  // work on the GPU that takes longer must be waiting for something
  std::vector<OutputArgument> outputs;
};

// What the user asked the collectors to sample.
struct SessionSettings {
  bool uses_counters = false;                 // CUPTI inside the program, in place of the patch
  bool only_times = false;                    // sample nothing
  std::string kernel_pattern;                 // a regular expression; empty takes every kernel
  std::string excluded_pattern;               // kernels to count but never sample
  std::uint64_t launch_skip = 0;              // per kernel
  std::optional<std::uint64_t> launch_count;  // per kernel; none leaves it to the time budget
  bool profile_from_start = true;
  bool sample_waiting_kernels = false;
  bool global_only = false;  // leave shared and local accesses unpatched
  bool all_blocks = false;   // count every block, whatever it costs
  bool samples_graphs = true;
  bool synchronous = false;  // launches block, so a fault belongs to the launch that reports it
  double window_opens = 0;   // on monotonic_seconds()
  std::optional<double> window_closes;
  std::optional<MemoryWatch> memory_watch;
};

// A clock that all processes on the machine share.
double monotonic_seconds();

void write_settings(const std::filesystem::path& session, const SessionSettings& settings);
SessionSettings read_settings(const std::filesystem::path& session);

}  // namespace coalesce
