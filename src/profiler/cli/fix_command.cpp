#include "cli/fix_command.hpp"

#include <unistd.h>

#include "cli/exit_status.hpp"
#include "cli/output_file.hpp"
#include "cli/terminal.hpp"
#include "fix/fix_program.hpp"
#include "fix/steps.hpp"
#include "report/fix_report.hpp"

namespace coalesce {
namespace {

constexpr Format patch_format{".patch", nullptr};
constexpr std::size_t most_advice = 3;  // to follow by hand, unless --top says otherwise

bool is_patch(const OutputFile& output) { return output.format().ending == patch_format.ending; }

// The terminal comes first, and one failure stops none of the others. Returns whether all was written.
bool deliver_fix(const Options& options, const std::vector<OutputFile>& outputs, const FixOutcome& outcome,
                 const MeasuredBuild& before, const MeasuredBuild& after) {
  const auto patch_file = std::ranges::find_if(outputs, is_patch);
  std::string patch_name;
  if (patch_file != outputs.end())
    patch_name =
        outcome.patch_root.empty() ? patch_file->path() : std::filesystem::absolute(patch_file->path());
  std::string text = fix_text(outcome, before.run, patch_name, options.top.value_or(most_advice));
  if (patch_name.empty() && !outcome.patch.empty()) text += "\n" + outcome.patch;
  bool all_written = print_report(STDOUT_FILENO, text);

  const RunDiff diff = compare(before.run, after.run);
  const Report report{after.run, after.recording, {}, &diff, {options.top}};
  for (const OutputFile& output : outputs) {
    const std::string content = is_patch(output) ? outcome.patch : output.format().write(report);
    all_written &=
        output.write(output.format().write == to_json ? with_fix_member(content, outcome) : content);
  }
  return all_written;
}

}  // namespace

void add_fix_options(CLI::App& app, FixOptions& fix) {
  app.option_defaults()->group(fix_option_group);
  app.add_option("--build", fix.build, "A shell command that builds the program; required")
      ->type_name("COMMAND");
  app.add_option("-p,--build-dir", fix.database,
                 "Where compile_commands.json is, for a build whose compilers cannot be watched")
      ->type_name("DIR");
  app.add_option("--check", fix.check,
                 "A shell command that succeeds if the results are right, in place of comparing them")
      ->type_name("COMMAND");
  app.add_option("--runs", fix.runs,
                 "Time each build this often, in place of until the noise settles; for compare too")
      ->type_name("N")
      ->check(CLI::Range(2, 1000).description(""));
  app.add_flag("--assume", fix.assumes, "Also make edits that lean on what the source does not show");
  app.add_flag("--exact", fix.is_exact,
               "Reorder no floating-point arithmetic; with compare, allow no change of rounding");
  app.add_flag("--apply", fix.apply, "Leave the edits that pay in the sources");
}

int run_fix(const Options& options) try {
  std::vector<OutputFile> outputs;
  outputs.reserve(options.outputs.size());
  std::vector known(formats.begin(), formats.end());
  known.push_back(patch_format);
  for (const std::string& pattern : options.outputs) outputs.emplace_back(pattern, known);
  bool succeeded = false;
  fix_program(options.fix, options.run,
              {complain, edit_name,
               [&](const FixOutcome& outcome, const MeasuredBuild& before, const MeasuredBuild& after) {
                 succeeded =
                     deliver_fix(options, outputs, outcome, before, after) && before.run.has_figures();
               }});
  return succeeded ? 0 : exit_status::own_failure;
} catch (const FixStopped& stopped) {
  complain(stopped.what());
  return stopped.status.value_or(exit_status::own_failure);
}

}  // namespace coalesce
