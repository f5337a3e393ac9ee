#include "check/views/check_project.hpp"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/thread.h>

#include <atomic>

#include "check/core/source_text.hpp"
#include "check/rules/layout_mismatch.hpp"

namespace check {
namespace {

std::vector<UnitResult> check_each(const std::vector<Unit>& units, const Settings& settings) {
  std::vector<UnitResult> results(units.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < units.size(); i = next++) {
      try {
        results[i] = check_unit(units[i], settings);
      } catch (const std::exception& error) {
        results[i].outcome.failures.push_back({units[i].file, error.what()});
      }
    }
  };
  // Both Clang and the rules recurse as deeply as the code nests.
  const std::optional<unsigned> stack_bytes = 64U << 20U;
  std::vector<llvm::thread> workers(std::min<std::size_t>(settings.jobs, units.size()));
  for (llvm::thread& worker : workers) worker = llvm::thread(stack_bytes, work);
  for (llvm::thread& worker : workers) worker.join();
  return results;
}

// A build may give packing flags to its C++ files and not to its CUDA files.
void compare_across_files(const std::vector<Unit>& units, const std::vector<UnitResult>& results,
                          Outcome& outcome) {
  for (const auto& [unit, host] : llvm::zip(units, results)) {
    if (unit.language == Language::cuda || unit.layout_flags.empty()) continue;
    const std::string cause =
        fmt::format("'{}' is compiled with {}", display_path(unit.file), fmt::join(unit.layout_flags, " "));
    for (const UnitResult& device : results) {
      if (device.main_view.platform != host.main_view.platform) continue;
      llvm::append_range(
          outcome.findings,
          find_layout_mismatches({device.gpu_types, device.layouts, host.layouts, device.main_view.name(),
                                  host.main_view.name(), host.main_view.on_windows(), cause}));
    }
  }
}

// A build may compile one file several times.
void add_gaps(std::vector<Gap>& all, const std::vector<Gap>& more) {
  for (const Gap& gap : more) {
    const auto same = [&](const Gap& other) { return other.file == gap.file && other.errors == gap.errors; };
    if (llvm::none_of(all, same)) all.push_back(gap);
  }
}

}  // namespace

ProjectResult check_project(const std::vector<Unit>& units, const Settings& settings) {
  const std::vector<UnitResult> results = check_each(units, settings);
  ProjectResult project;
  std::set<std::string> files;
  for (const auto& [unit, result] : llvm::zip(units, results)) {
    files.insert(unit.file);
    llvm::append_range(project.outcome.findings, result.outcome.findings);
    add_gaps(project.outcome.failures, result.outcome.failures);
    add_gaps(project.outcome.skipped, result.outcome.skipped);
    for (const auto& [key, repair] : result.repairs) project.repairs[key].merge(repair);
    project.log.push_back(fmt::format("{}: {}", display_path(unit.file), fmt::join(result.views, ", ")));
  }
  compare_across_files(units, results, project.outcome);
  remove_repeats(project.outcome.findings);
  project.outcome.files = files.size();
  return project;
}

}  // namespace check
