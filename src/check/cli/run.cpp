#include "check/cli/run.hpp"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "check/cli/fix_findings.hpp"
#include "check/cli/plan_edits.hpp"
#include "check/cli/progress.hpp"
#include "check/core/source_text.hpp"
#include "check/driver/check_project.hpp"
#include "check/output/baseline.hpp"
#include "check/output/suppression.hpp"

namespace check {
namespace {

ProjectResult check(const std::vector<Unit>& units, const Settings& settings, const Options& options) {
  ProjectResult result = check_project(units, settings);
  std::erase_if(result.outcome.findings,
                [&](const Finding& finding) { return llvm::is_contained(options.disabled, finding.rule); });
  apply_suppressions(result.outcome);
  if (!options.baseline.empty()) apply_baseline(options.baseline, result.outcome);
  return result;
}

void draw(const std::vector<Unit>& units, const Settings& settings) {
  std::vector<ViewedLayout> layouts;
  for (const Unit& unit : units) {
    llvm::append_range(layouts, view_layouts(unit, settings));
    // No later file can add a view to those of a CUDA file.
    if (!layouts.empty() && unit.language == Language::cuda) break;
  }
  if (layouts.empty())
    throw InputError("these files define or use no struct named '" + settings.layout_of + "'");
  fmt::print("{}", draw_layouts(layouts));
}

}  // namespace

ExitStatus run(const Options& options, const Toolchain& toolchain) {
  const auto [units, unread] = load_units(options.inputs, !toolchain.cuda.include.empty());
  std::set<std::string> files;
  for (const Unit& unit : units) files.insert(unit.file);
  Progress progress(files.size(), Progress::Clock::now());
  Settings settings{toolchain, options.compilers, options.jobs, options.layout_of};
  settings.on_parse = [&](const Unit& unit, const View& view) {
    fmt::print(stderr, "{}", progress.line(display_path(unit.file), view.name(), Progress::Clock::now()));
  };
  if (!options.edit_request.empty()) {
    fmt::print("{}", plan_edits(options.edit_request, units, settings));
    return no_errors;
  }
  if (!options.layout_of.empty()) {
    draw(units, settings);
    return no_errors;
  }

  ProjectResult result = check(units, settings, options);
  if (options.verbose) fmt::print(stderr, "{}\n", fmt::join(result.log, "\n"));
  Outcome& outcome = result.outcome;
  if (options.fix)
    fix_findings(units, settings, outcome, [&] { return check(units, settings, options).outcome; });
  if (!options.new_baseline.empty() && !outcome.failures.empty()) {
    fmt::print(stderr, "aligned-check: the baseline was not written, because it would be incomplete\n");
  } else if (!options.new_baseline.empty()) {
    write_baseline(options.new_baseline, outcome);
    apply_baseline(options.new_baseline, outcome);
  }
  for (Finding& finding : outcome.findings) {
    if (options.warnings_as_errors && finding.severity == Severity::warning)
      finding.severity = Severity::error;
  }

  llvm::append_range(outcome.skipped, unread);
  // Programs read the JSON, so it keeps everything.
  if (!options.all_notes && options.format != "json") {
    const auto on_request = [](const auto& note) { return note.on_request; };
    outcome.folded = std::erase_if(outcome.findings, on_request) + std::erase_if(outcome.skipped, on_request);
  }

  if (options.format == "text") fmt::print("{}", text_report(outcome, options.style, options.all_notes));
  if (options.format == "json") fmt::print("{}", json_report(outcome));
  if (options.format == "github") fmt::print("{}", github_report(outcome, options.all_notes));
  if (options.format == "sarif") fmt::print("{}", sarif_report(outcome));
  if (std::fflush(stdout) != 0) throw InputError("cannot write the report to standard output");
  if (!outcome.failures.empty()) return not_analysed;
  const auto is_error = [](const Finding& finding) { return finding.severity == Severity::error; };
  return llvm::any_of(outcome.findings, is_error) ? errors_found : no_errors;
}

}  // namespace check
