#include "fix/program_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "recording/demangle.hpp"
#include "session/engine_run.hpp"
#include "session/installation.hpp"

namespace coalesce {
namespace {

// While the program runs, a signal that is meant for us goes to it.
void stop_if_cut_short(const Recording& recording) {
  constexpr std::array crashes{SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGKILL, SIGSEGV};
  if (recording.partial && std::ranges::count(crashes, recording.exit_status.value_or(0) - killed_by) == 0)
    stop_if_interrupted(recording.exit_status);
}

ObservedRun run_without_samples(RunOptions program, const FileJournal& files,
                                std::optional<double> most_seconds) {
  stop_if_interrupted();
  program.duration = most_seconds;
  program.environment = files.environment();
  const bool by_events = program.engine != Engine::counters && has_address_engine();
  const CapturedStreams streams;
  const double start = monotonic_seconds();
  Recording recording{.command = program.command};
  Orphans orphans;
  EngineRun run(program, by_events ? RunKind::times : RunKind::counters, recording);
  run.watch();
  run.stop();
  run.gather();
  stop_if_cut_short(recording);
  if (recording.exit_status) orphans.spare();
  return {{recording.exit_status, streams.output(), streams.errors(), monotonic_seconds() - start},
          recording};
}

ObservedRun with_files_of(FileJournal& files, ObservedRun run) {
  run.files = files.written();
  files.undo();
  return run;
}

ObservedRun run_with_samples(RunOptions program, const FileJournal& files) {
  stop_if_interrupted();
  program.environment = files.environment();
  const CapturedStreams streams;
  Recording recording;
  const int status = record(program, [&](const Recording& delivered) { recording = delivered; });
  stop_if_cut_short(recording);
  return {{status, streams.output(), streams.errors()}, std::move(recording)};
}

}  // namespace

ObservedRun profiled_run(const RunOptions& program) {
  FileJournal files;
  return with_files_of(files, run_with_samples(program, files));
}

ObservedRun timed_run(const RunOptions& program, std::optional<double> most_seconds) {
  FileJournal files;
  return with_files_of(files, run_without_samples(program, files, most_seconds));
}

ObservedRun watched_run(const RunOptions& program, std::uint8_t fresh_byte,
                        std::vector<OutputArgument> outputs, double usual_seconds) {
  constexpr double most_seconds_of_watching = 20;
  const PrivateFolder logs;
  RunOptions watched = program;
  watched.sampling.memory_watch = {logs.path(), fresh_byte, 2 * usual_seconds + 1, std::move(outputs)};
  ObservedRun run = timed_run(watched, patience_for(usual_seconds) + most_seconds_of_watching);
  run.memory = read_run_memory(logs.path());
  return run;
}

std::vector<OutputArgument> outputs_in(const Recording& profile) {
  std::vector<OutputArgument> outputs;
  for (const Kernel& kernel : profile.kernels) {
    if (kernel.profiles.empty()) continue;
    const AccessProfile& sampled = kernel.profiles.front();
    std::map<std::uint64_t, bool> is_only_stored;  // by an allocation's base
    for (const Instruction& instruction : sampled.global()) {
      if (!instruction.allocation) continue;
      is_only_stored.try_emplace(instruction.allocation->base, true).first->second &=
          instruction.kind == AccessKind::store;
    }
    for (const PointerArgument& pointer : sampled.launch.pointers) {
      if (is_only_stored[pointer.allocation_base])
        outputs.push_back({demangle(kernel.symbol), pointer.parameter, pointer.offset});
    }
  }
  return outputs;
}

StepResult run_check(const std::string& check, const RunOptions* program, std::optional<double> most_seconds,
                     bool is_first) {
  FileJournal files;
  if (program != nullptr) run_without_samples(*program, files, most_seconds);
  StepResult checked =
      run_step(through_shell(check), is_first ? Environment() : files.environment(), most_seconds);
  files.undo();
  return checked;
}

void require_success(const StepResult& step, const std::string& what) {
  if (step.status == 0) return;
  constexpr std::size_t most_shown = 4000;
  std::string log = step.output + step.errors;
  log.erase(log.find_last_not_of('\n') + 1);
  if (log.size() > most_shown) log = "..." + log.substr(log.size() - most_shown);
  throw FixStopped(
      fmt::format("{} (status {}){}{}", what, step.status.value(), log.empty() ? "" : ":\n", log),
      step.status);
}

std::string how_it_failed(const std::string& subject, const StepResult& step) {
  if (!step.status) return fmt::format("{} had not ended after {:.0f} s", subject, step.seconds);
  const std::string line = telling_line(step.text());
  return fmt::format("{} exits with {}{}{}", subject, *step.status, line.empty() ? "" : ": ", line);
}

std::string fault_in(const ObservedRun& run, const std::vector<Failure>& known) {
  // A program that checks no CUDA call succeeds, and very fast, when its kernel faults.
  for (const Failure& failure : run.recording.failures) {
    if (std::ranges::count(known, failure.error, &Failure::error) == 0)
      return fmt::format("{} fails with {}", failure.call, failure.error);
  }
  return run.status == 0 ? "" : how_it_failed("it", run);
}

}  // namespace coalesce
