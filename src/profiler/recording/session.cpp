#include "recording/session.hpp"

#include <chrono>
#include <fstream>

#include "common/files.hpp"
#include "recording/json_fields.hpp"

namespace coalesce {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OutputArgument, kernel, parameter, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MemoryWatch, folder, fresh_byte, patience_seconds, outputs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SessionSettings, uses_counters, only_times, kernel_pattern,
                                   excluded_pattern, launch_skip, launch_count, profile_from_start,
                                   sample_waiting_kernels, global_only, all_blocks, samples_graphs,
                                   synchronous, window_opens, window_closes, memory_watch)

double monotonic_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void write_settings(const std::filesystem::path& session, const SessionSettings& settings) {
  std::ofstream out(session / "settings");
  if (!(out << dump(settings) << std::flush)) throw std::runtime_error("cannot write in " + session.string());
}

SessionSettings read_settings(const std::filesystem::path& session) {
  return parse_json(common::read_bytes(session / "settings"));
}

}  // namespace coalesce
