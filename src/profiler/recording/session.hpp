#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace coalesce {

// Names the private folder through which the launcher and the collectors in the program's processes talk.
constexpr const char* session_variable = "COALESCE_SESSION";

// An engine's library, and NVIDIA's library that it needs. The variable names the latter's file.
struct EngineLibraries {
  const char* name;
  const char* collector;
  const char* dependency_variable;
};

constexpr const char* engine_variable = "COALESCE_ENGINE";
constexpr EngineLibraries counter_engine{"counters", "libcoalesce-counters.so", "COALESCE_CUPTI"};
constexpr EngineLibraries address_engine{"addresses", "libcoalesce-addresses.so", "COALESCE_SANITIZER"};

// In the session, the reason that an engine could not be loaded.
constexpr const char* load_error_file = "load-error";

// What the user asked the collectors to sample.
struct SessionSettings {
  std::string kernel_pattern;                 // a regular expression; empty takes every kernel
  std::string excluded_pattern;               // kernels to count but never sample
  std::uint64_t launch_skip = 0;              // per kernel
  std::optional<std::uint64_t> launch_count;  // per kernel; none leaves it to the time budget
  bool profile_from_start = true;
  bool sample_waiting_kernels = false;
  bool all_blocks = false;
  bool synchronous = false;  // launches block, so a fault belongs to the launch that reports it
  double window_opens = 0;   // on monotonic_seconds()
  std::optional<double> window_closes;
};

// A clock that all processes on the machine share.
double monotonic_seconds();

void write_settings(const std::filesystem::path& session, const SessionSettings& settings);
SessionSettings read_settings(const std::filesystem::path& session);

}  // namespace coalesce
