#include "cli/commands.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "analysis/analyse.hpp"
#include "analysis/merge/merge.hpp"
#include "binary/device_code.hpp"
#include "cli/compare_command.hpp"
#include "cli/exit_status.hpp"
#include "cli/fix_command.hpp"
#include "cli/output_file.hpp"
#include "cli/process_identity.hpp"
#include "cli/terminal.hpp"
#include "common/toolkit.hpp"
#include "recording/recording_file.hpp"
#include "targets/present_gpus.hpp"
#include "targets/targets_report.hpp"

namespace coalesce {
namespace {

// Where a report goes and how it is judged. Making one finds what is wrong with either, before any work.
class Delivery {
 public:
  explicit Delivery(const Options& options)
      : terminal_(options.command == Command::run ? STDERR_FILENO : STDOUT_FILENO),
        style_{options.top, wants_colour(terminal_)},
        rules_{options.fail_below,
               options.fail_on_regression,
               {},
               options.fail_on,
               options.least_coverage.value_or(usual_least_coverage)} {
    if (options.suppressions) rules_.suppressions = load_suppressions(*options.suppressions);
    for (const std::string& pattern : options.outputs) {
      const OutputFile& output = outputs_.emplace_back(pattern);
      for (const std::string& input : options.files) {
        if (std::error_code absent; std::filesystem::equivalent(output.path(), input, absent))
          throw InputError(fmt::format("-o {} would overwrite {}, which is to be read", pattern, input));
      }
      if (options.command == Command::run && has_other_ranks() && pattern.find('%') == std::string::npos)
        complain(fmt::format("warning: every rank writes {}; put %r in its name to keep them all", pattern));
    }
  }

  // Both return the exit status.
  int deliver(const Recording& recording) const {
    const RunResult run = analyse(recording);
    const Gates gates = judge(run, rules_);
    const bool written = write({run, recording, gates, nullptr, style_});
    return status_of(gates, written && run.has_figures());
  }

  int deliver(const Recording& earlier, const Recording& later) const {
    const RunResult before = analyse(earlier);
    const RunResult after = analyse(later);
    const RunDiff diff = compare(before, after);
    const Gates gates = judge(diff, rules_);
    const bool written = write({after, later, gates, &diff, style_});
    return status_of(gates, written && before.has_figures() && after.has_figures());
  }

 private:
  static int status_of(const Gates& gates, bool succeeded) {
    if (!std::ranges::all_of(gates, &Gate::passed)) return exit_status::failed_gate;
    return succeeded ? 0 : exit_status::own_failure;
  }

  // The terminal comes first, and one failure stops none of the others.
  bool write(const Report& report) const {
    bool all_written = print_report(terminal_, to_text(report));
    for (const OutputFile& output : outputs_) all_written &= output.write(output.format().write(report));
    return all_written;
  }

  int terminal_;
  TextStyle style_;
  GateRules rules_;
  std::vector<OutputFile> outputs_;
};

int profile(const RunOptions& options, const Delivery& delivery) {
  int own_status = 0;
  const int program_status = record(options, [&](Recording recording) {
    recording.rank = own_rank();
    own_status = delivery.deliver(recording);
  });
  return program_status != 0 ? program_status : own_status;
}

Recording merge_files(const std::vector<std::string>& files) {
  std::set<std::string> seen;
  Merger merger;
  for (const std::string& file : files) {
    std::error_code unreadable;
    if (const auto real = std::filesystem::canonical(file, unreadable);
        !unreadable && !seen.insert(real).second)
      throw InputError(file + " is named twice, and would be counted twice");
    merger.add(load_recording(file), file);
  }
  return std::move(merger).finish();
}

// With no `gpu`, it judges the GPUs of this machine.
int run_targets(const std::string& file, const std::string& gpu) {
  const auto named = parse_gpu(gpu);
  const DeviceCode code(file);
  if (code.images().empty()) throw InputError(fmt::format("{}: {}", file, no_device_code));
  const TargetsReport report =
      report_targets(file, code.images(), named ? std::vector{Gpu{*named}} : present_gpus(),
                     common::find_toolkit_program("ptxas"));
  if (!print_report(STDOUT_FILENO, report.text) && report.can_run) return exit_status::own_failure;
  return report.can_run ? 0 : exit_status::cannot_run_on_gpu;
}

}  // namespace

int execute(const Options& options) {
  if (options.command == Command::targets) return run_targets(options.files.at(0), options.run.model.gpu);
  if (options.command == Command::fix) return run_fix(options);
  if (options.command == Command::compare) return run_compare(options);
  const Delivery delivery(options);
  if (options.command == Command::run) return profile(options.run, delivery);
  if (options.command == Command::merge) return delivery.deliver(merge_files(options.files));
  const Recording first = load_recording(options.files.at(0));
  if (options.command == Command::show) return delivery.deliver(first);
  return delivery.deliver(first, load_recording(options.files.at(1)));
}

}  // namespace coalesce
