#include "session/engine_run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "recording/collections.hpp"
#include "recording/demangle.hpp"
#include "session/installation.hpp"
#include "session/program_details.hpp"

namespace coalesce {

using namespace std::chrono_literals;

PrivateFolder::PrivateFolder() {
  const char* parent = std::getenv("TMPDIR");
  std::string name = std::filesystem::absolute(parent != nullptr && *parent != '\0' ? parent : "/tmp") /
                     "coalesce-report-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot make a folder like " + name + " (TMPDIR moves it)");
  }
  path_ = name;
}

PrivateFolder::~PrivateFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

EngineRun::EngineRun(const RunOptions& options, const EngineLibraries& engine, Recording& recording)
    : options_(options), recording_(recording), journals_(session_.path(), recording) {
  SessionSettings settings = options.sampling;
  if (options.delay > 0) settings.window_opens = started_ + options.delay;
  if (options.duration) window_closes_ = started_ + options.delay + *options.duration;
  settings.window_closes = window_closes_;
  write_settings(session_.path(), settings);
  Environment added = injection_environment(engine, session_.path(), recording.notes);
  if (settings.synchronous) added["CUDA_LAUNCH_BLOCKING"] = "1";
  child_.emplace(options.command, added);
}

void EngineRun::watch() {
  constexpr double first_progress_seconds = 5;
  constexpr double seconds_to_finish_a_sample = 10;
  next_progress_ = started_ + first_progress_seconds;
  for (ending_ = child_->wait(50ms); !ending_; ending_ = child_->wait(50ms)) {
    const double now = monotonic_seconds();
    if (now >= next_progress_ && isatty(STDERR_FILENO) != 0) show_progress(now);
    if (!window_closes_ || now < *window_closes_) continue;
    journals_.catch_up();
    if (journals_.kernels_in_sample().empty() || now > *window_closes_ + seconds_to_finish_a_sample) break;
  }
  recording_.exit_status = ending_ ? std::optional(ending_->status) : std::nullopt;
  recording_.partial = ending_ && (ending_->was_killed || ending_->was_interrupted);
  journals_.catch_up();
}

// Whole lines at doubling intervals, since the program is writing to the same terminal.
void EngineRun::show_progress(double now) {
  journals_.catch_up();
  std::uint64_t launches = 0;
  for (const Kernel& kernel : recording_.kernels) launches += kernel.launches;
  std::string line = fmt::format("coalesce-report: {:.0f} s, {} kernels, {} launches, {} sampled",
                                 now - started_, recording_.kernels.size(), launches, journals_.samples());
  const auto in_sample = journals_.kernels_in_sample();
  if (!in_sample.empty() && journals_.samples() == samples_at_last_progress_) {
    line += "; still sampling " +
            split_signature(demangle(recording_.kernels[in_sample.front()].symbol)).function;
  }
  fmt::print(stderr, "{}\n", line);
  samples_at_last_progress_ = journals_.samples();
  next_progress_ = now + std::min(now - started_, 300.0);
}

void EngineRun::stop() {
  if (!ending_) child_->terminate();
  was_stopped_ = true;
}

int EngineRun::wait_for_end() {
  while (!ending_ && !was_stopped_) ending_ = child_->wait(1s);
  return ending_ ? ending_->status : 0;
}

void EngineRun::explain_silence() {
  const auto has_note = [&](NoteKind kind) {
    return std::ranges::count(recording_.notes, kind, &Note::kind) > 0;
  };
  const bool launched =
      std::ranges::any_of(recording_.kernels, [](const Kernel& kernel) { return kernel.launches > 0; });
  if (launched || !recording_.failures.empty()) return;
  std::string load_error;
  std::getline(std::ifstream(session_.path() / load_error_file), load_error);
  const auto obstacle = find_obstacle();
  if (obstacle && (obstacle->kind == NoteKind::no_driver || obstacle->kind == NoteKind::no_gpu)) {
    add_unique(recording_.notes, *obstacle);
  } else if (!reached_cuda() && !has_note(NoteKind::collector_not_loaded)) {
    recording_.notes.push_back({NoteKind::collector_not_loaded, load_error});
  } else if (reached_cuda() && !has_note(NoteKind::collector_error)) {
    std::string where;
    if (!options_.sampling.profile_from_start) where = "after cudaProfilerStart";
    if (options_.delay > 0 || options_.duration) where = "within --delay and --duration";
    if (has_note(NoteKind::none_selected)) where = "that -k matches";
    recording_.notes.push_back({NoteKind::no_kernel_launched, where});
  }
}

void EngineRun::gather(bool join_model) {
  journals_.catch_up();
  ProgramDetails details(recording_);
  std::vector<Failure> failures;
  for (std::size_t i = 0; i < recording_.failures.size(); ++i) {
    Failure& failure = recording_.failures[i];
    if (!failure.advice.empty() || details.add_advice(failure, journals_.failure_stack(i)))
      add_unique(failures, failure);
  }
  recording_.failures = std::move(failures);
  explain_silence();
  for (const std::size_t index : journals_.kernels_in_sample()) {
    if (!ending_) break;
    recording_.notes.push_back(
        {NoteKind::stuck_sample, split_signature(demangle(recording_.kernels[index].symbol)).function});
    recording_.kernels[index].unmeasured.emplace_back("the program ended during its sample");
  }
  for (std::size_t i = 0; i < recording_.kernels.size(); ++i) {
    Kernel& kernel = recording_.kernels[i];
    const KernelOrigin& origin = journals_.origin(i);
    details.add_lines(kernel, origin);
    if (join_model && !kernel.debug_build) details.add_model_profiles(kernel, origin.stack);
    details.add_types(kernel, origin.stack);
  }
  const auto launched_from =
      recording_.kernels.empty() ? std::vector<HostFrame>() : journals_.origin(0).stack;
  details.add_source_text(launched_from.empty() ? options_.command.front() : launched_from.front().object);
}

}  // namespace coalesce
