#include "fix/compare_programs.hpp"

#include <array>

#include "analysis/results/diff.hpp"
#include "fix/reference.hpp"

namespace coalesce {
namespace {

// Each build counts with its own launches, since an edit by hand may join or split them.
std::vector<double> totals_of(const MeasuredBuild& build, const KernelResult* kernel) {
  if (kernel == nullptr) return std::vector<double>(build.costs.size());
  return build.knows_cost_of(kernel->label) ? build.totals_of({kernel->label}) : std::vector<double>();
}

void add_times(const MeasuredBuild& before, const MeasuredBuild& after, CompareOutcome& outcome) {
  std::array<Labels, 2> timed;
  for (const KernelPair& pair : compare(before.run, after.run).pairs) {
    KernelTimes& times =
        outcome.kernels.emplace_back((pair.before != nullptr ? pair.before : pair.after)->label);
    times.is_new = pair.before == nullptr;
    times.is_gone = pair.after == nullptr;
    const std::vector<double> earlier = totals_of(before, pair.before), later = totals_of(after, pair.after);
    if (earlier.empty() || later.empty()) continue;
    times.seconds = change_between(earlier, later);
    if (!times.is_new) timed[0].insert(pair.before->label);
    if (!times.is_gone) timed[1].insert(pair.after->label);
  }
  if (!timed[0].empty())
    outcome.total = change_between(before.totals_of(timed[0]), after.totals_of(timed[1]));
}

}  // namespace

CompareOutcome compare_programs(const RunOptions& old_program, const CompareOptions& options,
                                std::optional<std::size_t> runs, bool is_exact,
                                const std::function<void(const std::string&)>& progress) {
  defer_interruptions();
  RunOptions new_program = old_program;
  new_program.command = options.new_command;
  find_program(new_program.command.front());
  MeasuredBuild before, after;
  progress("learning the old program's results and noise");
  keep_piped_input();
  const Reference reference(old_program, {.runs = runs, .failure = "the old program failed"}, before,
                            nullptr);
  progress("running the new program");
  reference.judge(new_program, {.keeps_launches = false}, after);

  CompareOutcome outcome{old_program.command, new_program.command, after.comparison};
  Comparison& found = outcome.comparison;
  if (is_exact && found.difference.empty()) found.difference = found.rounding;
  if (found.memory.count > 0 && found.memory.unrepeatable == 0 && !found.misses_a_result)
    found.evidence = VerifiedBy::memory;
  if (!found.difference.empty() && found.sightings > 0 && after.costs.empty() && !is_exact) {
    after = {};
    reference.judge_beside_memory(new_program, after);
    if (after.comparison.difference.empty() && after.comparison.evidence >= VerifiedBy::output)
      outcome.beside_memory = after.comparison;
  }
  outcome.runs = {before.costs.size(), after.costs.size()};
  if (found.difference.empty() || outcome.beside_memory) add_times(before, after, outcome);
  return outcome;
}

}  // namespace coalesce
