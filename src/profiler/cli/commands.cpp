#include "cli/commands.hpp"

#include <cstdio>
#include <fstream>

#include "analysis/analyse.hpp"
#include "cli/exit_status.hpp"
#include "recording/input_error.hpp"
#include "recording/recording_file.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

namespace coalesce {
namespace {

void save(const Options& options, const std::string& json) {
  for (const std::string& file : options.outputs) {
    std::ofstream out(file, std::ios::binary);
    if (!(out << json << std::flush)) throw InputError("cannot write " + file);
  }
}

int report(const Options& options, const Recording& recording, std::FILE* terminal) {
  const RunResult result = analyse(recording);
  std::fputs(to_text(result).c_str(), terminal);
  if (!options.outputs.empty()) save(options, to_json(result, recording));
  return result.has_figures() ? 0 : exit_status::own_failure;
}

int run(const Options& options) {
  int own_status = 0;
  const int program_status = record(
      options.run, [&](const Recording& recording) { own_status = report(options, recording, stderr); });
  return program_status != 0 ? program_status : own_status;
}

int diff(const Options& options) {
  const RunResult before = analyse(load_recording(options.recordings.at(0)));
  const RunResult after = analyse(load_recording(options.recordings.at(1)));
  const RunDiff difference = compare(before, after);
  std::fputs(to_text(difference).c_str(), stdout);
  save(options, to_json(difference));
  return before.has_figures() && after.has_figures() ? 0 : exit_status::own_failure;
}

}  // namespace

int execute(const Options& options) {
  switch (options.command) {
    case Command::show: return report(options, load_recording(options.recordings.at(0)), stdout);
    case Command::diff: return diff(options);
    case Command::targets: return run_targets(options.targets);
    case Command::run: break;
  }
  return run(options);
}

}  // namespace coalesce
