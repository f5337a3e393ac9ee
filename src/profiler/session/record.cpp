#include "session/record.hpp"

#include <unistd.h>

#include <algorithm>

#include "recording/input_error.hpp"
#include "recording/kernel_filter.hpp"
#include "session/counter_history.hpp"
#include "session/engine_run.hpp"
#include "session/installation.hpp"
#include "session/program_details.hpp"

namespace coalesce {
namespace {

void predict(const RunOptions& options, const std::filesystem::path& file, Recording& recording) {
  ModelSettings settings = options.model;
  std::optional<KernelFilter> filter;
  if (!options.sampling.kernel_pattern.empty()) {
    filter.emplace(options.sampling.kernel_pattern);
    settings.is_wanted = [&](const std::string& symbol) { return filter->matches(symbol); };
  }
  ProgramDetails details(recording);
  for (ModelledKernel& modelled : ProgramModel(file, settings.gpu).predict_all(settings)) {
    Kernel& kernel = recording.kernels.emplace_back(Kernel{.symbol = modelled.symbol});
    if (!modelled.profile) {
      kernel.unmeasured.push_back(modelled.why_not);
      continue;
    }
    kernel.debug_build = modelled.profile->debug_build;
    kernel.profiles.push_back(std::move(*modelled.profile));
    details.add_parameter_types(kernel, file);
  }
  if (recording.kernels.empty() && filter) recording.notes.push_back({NoteKind::none_selected, ""});
  details.add_source_text(file);
}

// The engine to use when none was named.
Engine choose_engine(Recording& recording) {
  const auto obstacle = counters_surely_work() ? std::nullopt : find_obstacle();
  if (!obstacle) return Engine::counters;
  if (obstacle->kind == NoteKind::no_driver || obstacle->kind == NoteKind::no_gpu) {
    recording.notes.push_back(*obstacle);
    recording.notes.push_back(
        {NoteKind::fell_back, "The program was not run; the model read its PTX instead."});
    return Engine::model;
  }
  if (!has_engine(address_engine)) return Engine::counters;
  recording.notes.push_back(*obstacle);
  recording.notes.push_back({NoteKind::fell_back, "This run used --engine addresses instead."});
  return Engine::addresses;
}

int run_on_gpu(const RunOptions& options, Engine engine, Recording& recording,
               const std::function<void(const Recording&)>& deliver) {
  const off_t input_position = lseek(STDIN_FILENO, 0, SEEK_CUR);
  if (engine == Engine::both) {
    EngineRun first(options, counter_engine, recording);
    first.watch();
    first.stop();
    const bool goes_on = recording.exit_status.value_or(0) == 0 && !recording.partial && first.reached_cuda();
    first.gather(!goes_on);
    if (!goes_on) {
      deliver(recording);
      return recording.exit_status.value_or(0);
    }
    if (input_position >= 0) lseek(STDIN_FILENO, input_position, SEEK_SET);
  }
  EngineRun run(options, engine == Engine::counters ? counter_engine : address_engine, recording);
  run.watch();
  if (!options.keep_running) run.stop();
  run.gather(engine == Engine::counters);
  if (engine != Engine::addresses) remember_whether_counters_worked(recording);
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
  const Engine engine = options.engine ? *options.engine : choose_engine(recording);
  if (engine != Engine::model) return run_on_gpu(options, engine, recording, deliver);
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
