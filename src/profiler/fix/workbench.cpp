#include "fix/workbench.hpp"

#include <algorithm>

#include "compare/noise.hpp"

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

}  // namespace

Workbench::Workbench(const FixOptions& options, RunOptions run)
    : build(options.build), options_(options), run_(std::move(run)) {
  // The model counts sectors only in a known grid. Builds are only compared, so any will do. The user's wins.
  run_.model.grids.insert(run_.model.grids.begin(), "1024");
}

StepResult Workbench::build_with(UserBuild::Flags flags) {
  const auto earlier = build_time_of(run_.command.front());
  is_stale_ = true;
  StepResult result = build.run(flags);
  is_stale_ = result.status != 0 || flags == UserBuild::Flags::without_contraction;
  was_program_made_ = !earlier || earlier != build_time_of(run_.command.front());
  return result;
}

void Workbench::first_build() {
  require_success(build.run(UserBuild::Flags::for_profiling), "the build failed before any edit");
}

MeasuredBuild Workbench::first_profile() {
  first_profiled_ = profiled_run(run_);
  require_success(first_profiled_, failed_unedited);
  MeasuredBuild measured;
  measured.take_profile(first_profiled_.recording);
  is_predicted_ = measured.is_predicted;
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

RunMemory Workbench::memory_without_contraction() {
  const bool is_built = build_with(UserBuild::Flags::without_contraction).status == 0;
  return is_built ? reference_.value().watch(run_).memory : RunMemory();
}

// nvcc chooses anew which multiplications and additions to fuse, even after an edit that changes no
// arithmetic. Without fusing, such an edit must leave every bit as it was.
bool Workbench::differs_only_by_contraction(const Trial& trial) {
  if (!uncontracted_) {
    trial.put_edits(false);
    uncontracted_.emplace(reference_.value().as_expected(memory_without_contraction()));
    trial.put_edits(true);
  }
  Comparison found;
  uncontracted_->compare(memory_without_contraction(), trial.edit, found);
  return found.memory.count > 0 && found.why_no_memory.empty() && found.difference.empty() &&
         found.rounding.empty();
}

// Returns how the results differ.
std::string Workbench::scrutinise(const KnownEdit& edit, MeasuredBuild& measured) {
  if (reference_) {
    reference_->judge(run_, edit, measured);
    if (!measured.comparison.difference.empty()) return measured.comparison.difference;
    run_counts_.insert(measured.costs.size());
  }
  if (!options_.check) return "";
  const StepResult checked = check(patience_for(check_seconds_));
  measured.comparison = {.evidence = VerifiedBy::check};
  return checked.status != 0 ? how_it_failed("--check", checked) : "";
}

TriedBuild Workbench::try_sources(const Trial& trial) {
  using Verdict = Attempt::Verdict;
  if (is_stale_) {
    const StepResult built = build_with(UserBuild::Flags::for_profiling);
    if (std::string reason = trial.why_edits_are_lost(); !reason.empty())
      return {Verdict::refused, std::move(reason)};
    if (built.status != 0) return {Verdict::build_failed, telling_line(built.text())};
  }
  MeasuredBuild measured{.namesakes = std::make_shared<RunResult>(trial.start.run),
                         .keeps_launches = trial.edit.keeps_launches};
  if (reference_) measured.cost_to_beat = median_of(trial.start.totals_of(trial.start.kernels()));
  const bool is_glance = trial.scrutiny == Scrutiny::glance;
  std::string difference = !is_glance   ? scrutinise(trial.edit, measured)
                           : reference_ ? reference_->glance_at(run_, measured)
                                        : "";
  if (!difference.empty()) return {Verdict::results_differ, std::move(difference)};
  if (is_glance && reference_ && was_program_made_ && !measured.needs_profile())
    return {.measured = std::move(measured)};

  ObservedRun profiled = profiled_run(run_);
  if (const std::string fault = fault_in(profiled, first_profiled_.recording.failures); !fault.empty())
    return {Verdict::results_differ, "when profiled, " + fault};
  measured.take_profile(std::move(profiled.recording));
  // The kernels may lie in a library, so an untouched program proves nothing by itself.
  if (!was_program_made_ && is_same_traffic(trial.start.run, measured.run))
    return {Verdict::not_rebuilt, run_.command.front()};
  if (const std::string& rounding = measured.comparison.rounding;
      !rounding.empty() && !differs_only_by_contraction(trial))
    return {Verdict::results_differ, rounding + ", and fused multiply-adds do not explain it"};
  return {.measured = std::move(measured)};
}

void Workbench::rebuild() {
  const StepResult built = build_with(UserBuild::Flags::users_own);
  if (built.status != 0) throw FixStopped("the last build failed: " + telling_line(built.text()));
}

void Workbench::describe(FixOutcome& outcome) const {
  outcome.is_predicted = is_predicted_;
  outcome.builds = build.count() + (is_stale() ? 1U : 0U);
  outcome.runs = run_counts_;
}

}  // namespace coalesce
