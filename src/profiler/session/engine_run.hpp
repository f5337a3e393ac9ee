#pragma once

#include <optional>

#include "recording/journal_reader.hpp"
#include "session/child_process.hpp"
#include "session/monitor_process.hpp"
#include "session/record.hpp"

namespace coalesce {

class ProgramDetails;

// A folder that only this user can read, removed with all that is in it.
class PrivateFolder {
 public:
  PrivateFolder();
  ~PrivateFolder();
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

enum class RunKind { addresses_and_monitor, addresses, counters, times };

// One run of the program under one engine. It starts on construction.
class EngineRun {
 public:
  EngineRun(const RunOptions& options, RunKind kind, Recording& recording);

  // Until the program ends or --duration is over.
  void watch();

  // Ends the program if it is still running.
  void stop();

  // Completes the recording with the collectors' results, or with the reason that there are none.
  void gather();

  int wait_for_end();  // in place of stop()

 private:
  void show_progress(double now);
  void explain_silence();
  void keep_real_failures(ProgramDetails& details);
  Environment environment() const;

  const RunOptions& options_;
  RunKind kind_;
  Recording& recording_;
  PrivateFolder session_;
  JournalReader journals_;
  double started_ = monotonic_seconds();
  std::optional<double> window_closes_;
  std::optional<MonitorProcess> monitor_;
  std::optional<ChildProcess> child_;
  std::optional<ChildProcess::Ending> ending_;
  double next_progress_ = started_;
  std::size_t samples_at_last_progress_ = 0;
};

}  // namespace coalesce
