#include "fix/workbench.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace coalesce {
namespace {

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

constexpr const char* failed_unedited = "the program failed before any edit";

std::string variable_with(const char* name, const char* added) {
  const char* value = std::getenv(name);
  return fmt::format("{} {}", value != nullptr ? value : "", added);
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

std::string Workbench::first_build(bool show_commands) {
  common::Environment added;
  if (show_commands) added = {{"MAKEFLAGS", variable_with("MAKEFLAGS", "-B -w")}, {"LC_MESSAGES", "C"}};
  const StepResult result = build(added);
  is_stale_ = false;
  require_success(result, "the build failed before any edit");
  return result.text();
}

MeasuredBuild Workbench::first_profile() {
  first_profiled_ = profiled_run(run_);
  require_success(first_profiled_, failed_unedited);
  MeasuredBuild measured;
  measured.take_profile(first_profiled_.recording);
  is_predicted_ = measured.is_predicted;
  unedited_ = measured.run;
  return measured;
}

StepResult Workbench::check(std::optional<double> most_seconds) const {
  return run_check(options_.check.value(), is_predicted_ ? nullptr : &run_, most_seconds, !most_seconds);
}

void Workbench::learn_results(MeasuredBuild& unedited) {
  if (!is_predicted_) {
    reference_.emplace(run_, Reference::Settings{options_.runs, !options_.check, failed_unedited}, unedited,
                       &first_profiled_);
    run_counts_.insert(unedited.costs.size());
  }
  if (!options_.check) return;
  const StepResult checked = check(std::nullopt);
  require_success(checked, "--check failed before any edit");
  check_seconds_ = std::max(checked.seconds, reference_ ? reference_->usual_seconds() : 0);
}

// A compiler cache does not know that the flags have changed.
RunMemory Workbench::memory_without_contraction() {
  const StepResult built = build(
      {{"NVCC_APPEND_FLAGS", variable_with("NVCC_APPEND_FLAGS", "-fmad=false")}, {"CCACHE_DISABLE", "1"}});
  is_stale_ = true;
  return built.status == 0 ? reference_.value().watch(run_).memory : RunMemory();
}

// nvcc chooses anew which multiplications and additions to fuse, even after an edit that changes no
// arithmetic. Without fusing, such an edit must leave every bit as it was.
bool Workbench::differs_only_by_contraction(const KnownEdit& edit,
                                            const std::function<void(bool)>& put_edits) {
  RunMemory unedited;
  put_edits(false);
  try {
    unedited = memory_without_contraction();
  } catch (const std::exception&) {
    // The sources must change once more, or the last build would keep these objects.
    put_edits(true);
    throw;
  }
  put_edits(true);
  const RunMemory edited = memory_without_contraction();
  put_edits(false);
  put_edits(true);
  return reference_.value().are_identical(std::move(unedited), edited, edit);
}

TriedBuild Workbench::try_sources(const KnownEdit& edit, const std::function<void(bool)>& put_edits) {
  using Verdict = Attempt::Verdict;
  const auto earlier_build = build_time_of(run_.command.front());
  if (const StepResult built = build(); built.status != 0)
    return {Verdict::build_failed, telling_line(built.text())};
  TriedBuild trial;
  Comparison& comparison = trial.measured.comparison;
  if (reference_) reference_->judge(run_, edit, trial.measured);
  if (!comparison.difference.empty()) return {Verdict::results_differ, comparison.difference};
  if (reference_) run_counts_.insert(trial.measured.costs.size());
  if (options_.check) {
    const StepResult checked = check(patience_for(check_seconds_));
    if (checked.status != 0) return {Verdict::results_differ, how_it_failed("--check", checked)};
    comparison = {.evidence = VerifiedBy::check};
  }
  ObservedRun profiled = profiled_run(run_);
  if (const std::string fault = fault_in(profiled, unedited_.failures); !fault.empty())
    return {Verdict::results_differ, "when profiled, " + fault};
  trial.measured.take_profile(std::move(profiled.recording));
  // The kernels may lie in a library, so an untouched program proves nothing by itself.
  if (earlier_build && earlier_build == build_time_of(run_.command.front()) &&
      is_same_traffic(unedited_, trial.measured.run))
    return {Verdict::not_rebuilt, run_.command.front()};
  if (!comparison.rounding.empty() && !differs_only_by_contraction(edit, put_edits))
    return {Verdict::results_differ, comparison.rounding + ", and fused multiply-adds do not explain it"};
  return trial;
}

void Workbench::rebuild() {
  const StepResult built = build();
  if (built.status != 0) throw FixStopped("the last build failed: " + telling_line(built.text()));
}

void Workbench::describe(FixOutcome& outcome) const {
  outcome.is_predicted = is_predicted_;
  outcome.builds = builds_;
  outcome.runs = run_counts_;
}

}  // namespace coalesce
