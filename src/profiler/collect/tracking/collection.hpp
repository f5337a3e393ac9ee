#pragma once

#include <cstdio>
#include <filesystem>

#include "collect/results/result_watcher.hpp"
#include "collect/tracking/failure_watch.hpp"
#include "collect/tracking/green_contexts.hpp"
#include "collect/tracking/host_stack.hpp"
#include "collect/tracking/launch_timings.hpp"
#include "collect/tracking/sampler.hpp"

namespace coalesce {

// What the parts of a collector share.
struct Collection {
  Collection(const std::filesystem::path& folder, const void* delay_image, const void* digest_image)
      : session(folder), settings(read_settings(folder)), journal(folder), timer(delay_image) {
    if (settings.memory_watch)
      results.emplace(*settings.memory_watch, digest_image, activity.captures, host_stack);
  }

  // Runs `work`, and turns what it throws into a note.
  template <class Work>
  void guarded(Work&& work) noexcept {
    try {
      work();
    } catch (const std::exception& error) {
      note_error(error.what());
    }
  }

  void note_error(const char* what) noexcept {
    constexpr int most_errors = 20;
    try {
      if (++errors_noted <= most_errors) journal.add_note({NoteKind::collector_error, what});
    } catch (const std::exception& error) {
      // The journal itself is what failed, so this is the only way left to say so.
      std::fprintf(stderr, "coalesce-report: %s\n", error.what());
    }
  }

  std::filesystem::path session;
  SessionSettings settings;
  JournalWriter journal;
  StreamTimer timer;
  ProgramActivity activity;
  KernelRegistry kernels{settings, journal};
  GreenContexts green_contexts;
  ProgramTimers program_timers;
  LaunchTimings timings{kernels, timer, program_timers};
  FailureWatch failures{journal};
  std::optional<ResultWatcher> results;  // in a run that measures nothing
  std::atomic<int> errors_noted = 0;
};

}  // namespace coalesce
