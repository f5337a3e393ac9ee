#include "check/driver/check_project.hpp"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/thread.h>

#include <atomic>

#include "check/core/source_text.hpp"

namespace check {
namespace {

std::vector<UnitResult> check_each(const std::vector<Unit>& units, const Settings& settings,
                                   const Rules& rules) {
  std::vector<UnitResult> results(units.size());
  in_parallel(units.size(), settings.jobs, [&](std::size_t i) {
    try {
      results[i] = check_unit(units[i], settings, rules);
    } catch (const std::exception& error) {
      results[i].outcome.failures.push_back({units[i].file, error.what()});
    }
  });
  return results;
}

// A build may compile one file several times.
void add_gaps(std::vector<Gap>& all, const std::vector<Gap>& more) {
  for (const Gap& gap : more) {
    const auto same = [&](const Gap& other) { return other.file == gap.file && other.errors == gap.errors; };
    if (llvm::none_of(all, same)) all.push_back(gap);
  }
}

// Sorts by place, and keeps the most severe finding of each rule at each place.
void remove_repeats(std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, [](const Finding& a, const Finding& b) {
    return std::tie(a.where, a.rule, b.severity) < std::tie(b.where, b.rule, a.severity);
  });
  const auto same = [](const Finding& a, const Finding& b) { return a.where == b.where && a.rule == b.rule; };
  findings.erase(std::unique(findings.begin(), findings.end(), same), findings.end());
}

}  // namespace

void in_parallel(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&] {
    for (std::size_t i = next++; i < count; i = next++) work(i);
  };
  // Both Clang and the rules recurse as deeply as the code nests.
  const std::optional<unsigned> stack_bytes = 64U << 20U;
  std::vector<llvm::thread> workers(std::min<std::size_t>(jobs, count));
  for (llvm::thread& worker : workers) worker = llvm::thread(stack_bytes, take_turns);
  for (llvm::thread& worker : workers) worker.join();
}

const Rules& all_rules() {
  static const Rules rules{
#define RULE(name) &name##_rule,
#include "check/rules/list.def"
#undef RULE
  };
  return rules;
}

ProjectResult check_project(const std::vector<Unit>& units, const Settings& settings, const Rules& rules) {
  std::vector<UnitResult> results = check_each(units, settings, rules);
  ProjectResult project;
  std::set<std::string> files;
  std::vector<RuleData> kept;
  for (const auto& [unit, result] : llvm::zip(units, results)) {
    files.insert(unit.file);
    kept.push_back(std::move(result.for_other_files));
    llvm::append_range(project.outcome.findings, result.outcome.findings);
    add_gaps(project.outcome.failures, result.outcome.failures);
    add_gaps(project.outcome.skipped, result.outcome.skipped);
    project.outcome.unparsed.merge(result.outcome.unparsed);
    project.log.push_back(fmt::format("{}: {}", display_path(unit.file), fmt::join(result.views, ", ")));
  }
  for (const Rule* rule : rules) {
    project.outcome.rules.push_back(rule->info);
    if (rule->compare_files != nullptr)
      add_findings(project.outcome.findings, *rule, rule->compare_files(kept));
  }
  remove_repeats(project.outcome.findings);
  project.outcome.files = files.size();
  return project;
}

}  // namespace check
