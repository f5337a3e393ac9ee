#include "fix/workbench.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "session/engine_run.hpp"
#include "session/installation.hpp"

namespace coalesce {
namespace {

void require_success(const StepResult& step, const std::string& what) {
  if (step.status == 0) return;
  constexpr std::size_t most_shown = 4000;
  std::string log = step.output + step.errors;
  log.erase(log.find_last_not_of('\n') + 1);
  if (log.size() > most_shown) log = "..." + log.substr(log.size() - most_shown);
  throw FixStopped(fmt::format("{} (status {}){}{}", what, *step.status, log.empty() ? "" : ":\n", log),
                   step.status);
}

// None for a tool on the PATH, which the build does not make.
std::optional<std::filesystem::file_time_type> build_time_of(const std::string& program) {
  std::error_code error;
  const auto time = std::filesystem::last_write_time(program, error);
  return error ? std::nullopt : std::optional(time);
}

bool is_same_traffic(const RunResult& first, const RunResult& second) {
  return std::ranges::all_of(first.kernels, [&](const KernelResult& kernel) {
    const auto other = std::ranges::find(second.kernels, kernel.label, &KernelResult::label);
    return other != second.kernels.end() && std::ranges::all_of(all_kinds, [&](AccessKind kind) {
             return kernel.global[kind].efficiency == other->global[kind].efficiency;
           });
  });
}

// An edit that makes the program hang must not hang us.
double patience_for(double usual_seconds) { return 10 * usual_seconds + 30; }

std::string how_it_failed(const std::string& subject, const StepResult& step) {
  if (!step.status) return fmt::format("{} had not ended after {:.0f} s", subject, step.seconds);
  const std::string line = telling_line(step.text());
  return fmt::format("{} exits with {}{}{}", subject, *step.status, line.empty() ? "" : ": ", line);
}

// While the program runs, a signal that is meant for us goes to it.
void stop_if_cut_short(const Recording& recording) {
  constexpr std::array crashes{SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGKILL, SIGSEGV};
  if (recording.partial && std::ranges::count(crashes, recording.exit_status.value_or(0) - killed_by) == 0)
    stop_if_interrupted(recording.exit_status);
}

}  // namespace

Workbench::Workbench(const FixOptions& options, RunOptions run) : options_(options), run_(std::move(run)) {
  // The model counts sectors only in a known grid. Builds are only compared, so any will do. The user's wins.
  run_.model.grids.insert(run_.model.grids.begin(), "1024");
}

StepResult Workbench::build(const common::Environment& added) {
  ++builds_;
  StepResult result = run_step(through_shell(options_.build), added);
  is_stale_ = result.status != 0;
  return result;
}

Workbench::ObservedRun Workbench::profile() const {
  stop_if_interrupted();
  const CapturedStreams streams;
  Recording recording;
  const int status = record(run_, [&](const Recording& delivered) { recording = delivered; });
  stop_if_cut_short(recording);
  return {{status, streams.output(), streams.errors()}, std::move(recording)};
}

// No kernel is patched, so the run is as short as a plain one and its caches are as warm.
Workbench::ObservedRun Workbench::time_kernels(std::optional<double> most_seconds) const {
  stop_if_interrupted();
  RunOptions limited = run_;
  limited.duration = most_seconds;
  const bool by_events = run_.engine != Engine::counters && has_address_engine();
  const CapturedStreams streams;
  const double start = monotonic_seconds();
  Recording recording{.command = run_.command};
  Orphans orphans;
  EngineRun run(limited, by_events ? RunKind::times : RunKind::counters, recording);
  run.watch();
  run.stop();
  run.gather();
  stop_if_cut_short(recording);
  if (recording.exit_status) orphans.spare();
  return {{recording.exit_status, streams.output(), streams.errors(), monotonic_seconds() - start},
          recording};
}

std::string Workbench::first_build(bool show_commands) {
  common::Environment added;
  if (show_commands) {
    const char* flags = std::getenv("MAKEFLAGS");
    added = {{"MAKEFLAGS", fmt::format("{} -B -w", flags != nullptr ? flags : "")}, {"LC_MESSAGES", "C"}};
  }
  const StepResult result = build(added);
  is_stale_ = false;
  require_success(result, "the build failed before any edit");
  return result.text();
}

MeasuredBuild Workbench::first_profile() {
  ObservedRun profiled = profile();
  require_success(profiled, "the program failed before any edit");
  first_profiled_output_ = profiled.text();
  MeasuredBuild measured;
  measured.take_profile(std::move(profiled.recording));
  is_predicted_ = measured.is_predicted;
  unedited_ = measured.run;
  return measured;
}

void Workbench::learn_results(MeasuredBuild& unedited) {
  std::vector<std::string> outputs;
  while (!is_predicted_ && outputs.size() < options_.runs) {
    const ObservedRun timed = time_kernels(std::nullopt);
    require_success(timed, "the program failed before any edit");
    unedited.add_times(timed.recording);
    outputs.push_back(timed.text());
    run_seconds_ = std::max(run_seconds_, timed.seconds);
  }
  if (options_.check) {
    const StepResult checked = run_step(through_shell(*options_.check));
    require_success(checked, "--check failed before any edit");
    check_seconds_ = checked.seconds;
  } else if (!is_predicted_) {
    expected_.emplace(outputs);
    expected_->ignore_numbers_unlike(first_profiled_output_);
  }
}

std::string Workbench::fault_in(const ObservedRun& run) const {
  // A program that checks no CUDA call succeeds, and very fast, when its kernel faults.
  for (const Failure& failure : run.recording.failures) {
    if (std::ranges::count(unedited_.failures, failure.error, &Failure::error) == 0)
      return fmt::format("{} fails with {}", failure.call, failure.error);
  }
  return run.status == 0 ? "" : how_it_failed("it", run);
}

std::string Workbench::failed_check() const {
  if (!options_.check) return "";
  const StepResult checked = run_step(through_shell(*options_.check), {}, patience_for(check_seconds_));
  return checked.status == 0 ? "" : how_it_failed("--check", checked);
}

TriedBuild Workbench::try_sources() {
  using Verdict = Attempt::Verdict;
  const auto earlier_build = build_time_of(run_.command.front());
  if (const StepResult built = build(); built.status != 0)
    return {Verdict::build_failed, telling_line(built.text())};
  TriedBuild trial;
  while (!is_predicted_ && trial.measured.costs.size() < options_.runs) {
    const ObservedRun timed = time_kernels(patience_for(run_seconds_));
    std::string fault = fault_in(timed);
    if (fault.empty() && expected_) fault = expected_->difference_from(timed.text());
    if (!fault.empty()) return {Verdict::results_differ, std::move(fault)};
    trial.measured.add_times(timed.recording);
  }
  if (std::string failure = failed_check(); !failure.empty())
    return {Verdict::results_differ, std::move(failure)};
  ObservedRun profiled = profile();
  if (const std::string fault = fault_in(profiled); !fault.empty())
    return {Verdict::results_differ, "when profiled, " + fault};
  trial.measured.take_profile(std::move(profiled.recording));
  // The kernels may lie in a library, so an untouched program proves nothing by itself.
  if (earlier_build && earlier_build == build_time_of(run_.command.front()) &&
      is_same_traffic(unedited_, trial.measured.run))
    return {Verdict::not_rebuilt, run_.command.front()};
  return trial;
}

void Workbench::rebuild() {
  const StepResult built = build();
  if (built.status != 0) throw FixStopped("the last build failed: " + telling_line(built.text()));
}

void Workbench::describe(FixOutcome& outcome) const {
  using Proof = FixOutcome::Proof;
  outcome.is_predicted = is_predicted_;
  outcome.builds = builds_;
  outcome.runs = options_.runs;
  outcome.compared_lines = expected_ ? expected_->compared_lines() : 0;
  outcome.proof = options_.check               ? Proof::check
                  : outcome.compared_lines > 0 ? Proof::output
                  : expected_                  ? Proof::exit_status
                                               : Proof::none;
}

}  // namespace coalesce
