#include "session/record.hpp"

#include <unistd.h>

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

// Whether some launches ran only patched, so that nothing says how long they take.
bool lacks_times(const Recording& recording) {
  return std::ranges::any_of(recording.kernels, [](const Kernel& kernel) {
    return kernel.has_samples() && std::ranges::count(kernel.groups, 0U, &LaunchGroup::timed) > 0;
  });
}

// Takes those times from a run of the same program in which nothing was patched.
void add_times(Recording& recording, const Recording& timed) {
  for (Kernel& kernel : recording.kernels) {
    const auto twin = std::ranges::find_if(timed.kernels, [&](const Kernel& other) {
      return other.symbol == kernel.symbol && other.code == kernel.code;
    });
    if (twin == timed.kernels.end()) continue;
    for (LaunchGroup& group : kernel.groups) {
      const auto alike = std::ranges::find_if(twin->groups, [&](const LaunchGroup& other) {
        return other.grid == group.grid && other.block == group.block &&
               other.first_ordinal == group.first_ordinal;
      });
      if (group.timed > 0 || alike == twin->groups.end()) continue;
      group.timed = alike->timed;
      group.seconds = alike->seconds;
    }
  }
}

void run_again_for_times(const RunOptions& options, Recording& recording) {
  Recording timed;
  EngineRun run(options, RunKind::times, timed);
  run.watch();
  run.stop();
  add_times(recording, timed);
  if (timed.exit_status.value_or(0) != 0 || timed.partial || timed.kernels.empty())
    recording.notes.push_back(
        {NoteKind::second_run_failed, "status " + std::to_string(timed.exit_status.value_or(0))});
}

int run_on_gpu(const RunOptions& options, Recording& recording,
               const std::function<void(const Recording&)>& deliver) {
  const off_t input_position = lseek(STDIN_FILENO, 0, SEEK_CUR);
  const RunKind kind = kind_of_run(options.engine, recording);
  std::optional<EngineRun> run(std::in_place, options, kind, recording);
  run->watch();
  if (!options.keep_running) run->stop();
  run->gather();
  const bool went_well = recording.exit_status.value_or(0) == 0 && !recording.partial;
  if (options.engine == Engine::both && kind != RunKind::counters && went_well && !options.keep_running &&
      lacks_times(recording)) {
    run.reset();
    if (input_position >= 0) lseek(STDIN_FILENO, input_position, SEEK_SET);
    run_again_for_times(options, recording);
  }
  deliver(recording);
  return options.keep_running ? run->wait_for_end() : recording.exit_status.value_or(0);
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
