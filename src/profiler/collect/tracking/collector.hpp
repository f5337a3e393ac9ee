#pragma once

#include <cstdlib>
#include <filesystem>

#include "collect/tracking/tracker.hpp"

namespace coalesce {

// Everything that an engine's library keeps in a process. It is never destroyed: the driver still calls back
// while the program's static objects are torn down.
template <class EngineSampler>
struct Collector {
  explicit Collector(const std::filesystem::path& session)
      : settings(read_settings(session)),
        journal(session),
        sampler(settings, journal, activity),
        tracker(settings, journal, activity, sampler) {}

  SessionSettings settings;
  JournalWriter journal;
  StreamActivity activity;
  EngineSampler sampler;
  Tracker tracker;
};

// The body of an engine's one exported function. Returns 1 if the engine is watching.
template <class EngineSampler>
int start_collector(void (*subscribe)(Collector<EngineSampler>&)) noexcept {
  const char* session = std::getenv(session_variable);
  if (session == nullptr) return 0;
  try {
    static auto* const collector = new Collector<EngineSampler>(session);
    bool subscribed = false;
    collector->tracker.guarded([&] {
      subscribe(*collector);
      subscribed = true;
    });
    return subscribed ? 1 : 0;
  } catch (const std::exception& error) {
    // A process that outlives the launcher finds the session gone, which is no news to anyone.
    std::error_code ignored;
    if (std::filesystem::exists(session, ignored))
      std::fprintf(stderr, "coalesce-report: %s\n", error.what());
    return 0;
  }
}

}  // namespace coalesce
