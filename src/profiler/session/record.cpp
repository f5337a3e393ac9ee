#include "session/record.hpp"

#include <algorithm>
#include <atomic>

#include "recording/input_error.hpp"
#include "recording/kernel_filter.hpp"
#include "session/engine_run.hpp"
#include "session/installation.hpp"
#include "session/program_details.hpp"

namespace coalesce {
namespace {

void predict(const RunOptions& options, const std::filesystem::path& file, Recording& recording) {
  ModelSettings settings = options.model;
  std::optional<KernelFilter> filter, excluded;
  if (!options.sampling.kernel_pattern.empty()) filter.emplace(options.sampling.kernel_pattern);
  if (!options.sampling.excluded_pattern.empty()) excluded.emplace(options.sampling.excluded_pattern);
  std::atomic<bool> leaves_some_out = false;
  settings.is_wanted = [&](const std::string& symbol) {
    const bool is_wanted = (!filter || filter->matches(symbol)) && !(excluded && excluded->matches(symbol));
    if (!is_wanted) leaves_some_out = true;
    return is_wanted;
  };
  ProgramDetails details(recording);
  for (ModelledKernel& modelled : ProgramModel(file, parse_gpu(settings.gpu)).predict_all(settings)) {
    Kernel& kernel = recording.kernels.emplace_back(Kernel{.symbol = modelled.symbol});
    if (!modelled.profile) {
      kernel.unmeasured.push_back(modelled.why_not);
      continue;
    }
    kernel.debug_build = modelled.profile->debug_build;
    kernel.profiles.push_back(std::move(*modelled.profile));
    details.add_parameter_types(kernel, file);
  }
  if (leaves_some_out)
    recording.notes.push_back({NoteKind::none_selected, excluded ? "" : options.sampling.kernel_pattern});
  details.add_source_text(file);
}

RunKind kind_of_run(std::optional<Engine> engine, Recording& recording) {
  if (engine == Engine::addresses) return RunKind::addresses;
  if (engine == Engine::counters) return RunKind::counters;
  if (has_address_engine()) return RunKind::addresses_and_monitor;
  recording.notes.push_back({NoteKind::no_sanitizer, ""});
  return RunKind::counters;
}

int run_on_gpu(const RunOptions& options, Recording& recording,
               const std::function<void(const Recording&)>& deliver) {
  EngineRun run(options, kind_of_run(options.engine, recording), recording);
  run.watch();
  if (!options.keep_running) run.stop();
  run.gather();
  deliver(recording);
  return options.keep_running ? run.wait_for_end() : recording.exit_status.value_or(0);
}

}  // namespace

int record(const RunOptions& options, const std::function<void(const Recording&)>& deliver) {
  for (const std::string& pattern : {options.sampling.kernel_pattern, options.sampling.excluded_pattern}) {
    const KernelFilter must_compile(pattern);
  }
  Recording recording{.command = options.command};
  if (options.engine == Engine::model) {
    predict(options, options.command.front(), recording);
    deliver(recording);
    return 0;
  }
  const std::filesystem::path program = find_program(options.command.front());
  const auto obstacle = options.engine || surely_has_gpu() ? std::nullopt : find_missing_gpu();
  if (!obstacle) return run_on_gpu(options, recording, deliver);
  recording.notes = {*obstacle,
                     {NoteKind::fell_back, "The program was not run; the model read its PTX instead."}};
  try {
    predict(options, program, recording);
  } catch (const InputError& error) {
    recording.notes.back().text =
        std::string("The program was not run, and the model cannot stand in: ") + error.what();
  }
  deliver(recording);
  return 0;
}

}  // namespace coalesce
