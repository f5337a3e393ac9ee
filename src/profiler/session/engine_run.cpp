#include "session/engine_run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "recording/collections.hpp"
#include "recording/demangle.hpp"
#include "session/installation.hpp"
#include "session/program_details.hpp"

namespace coalesce {

using namespace std::chrono_literals;

constexpr const char* collector_library = "libcoalesce-collector.so";

namespace {

bool has_launched(const Recording& recording) {
  return std::ranges::any_of(recording.kernels, [](const Kernel& kernel) { return kernel.launches > 0; });
}

}  // namespace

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

EngineRun::EngineRun(const RunOptions& options, RunKind kind, Recording& recording)
    : options_(options), kind_(kind), recording_(recording), journals_(session_.path(), recording) {
  SessionSettings settings = options.sampling;
  if (options.delay > 0) settings.window_opens = started_ + options.delay;
  if (options.duration) window_closes_ = started_ + options.delay + *options.duration;
  settings.window_closes = window_closes_;
  settings.uses_counters = kind == RunKind::counters;
  settings.only_times = kind == RunKind::times;
  write_settings(session_.path(), settings);
  if (!std::filesystem::exists(installed_file(collector_library))) {
    recording.notes.push_back(
        {NoteKind::collector_not_loaded, "there is no " + installed_file(collector_library).string()});
  } else if (kind == RunKind::addresses_and_monitor) {
    monitor_.emplace(session_.path());
  }
  child_.emplace(options.command, environment());
}

Environment EngineRun::environment() const {
  const std::string collector = installed_file(collector_library);
  Environment added{{"CUDA_INJECTION64_PATH", collector}, {session_variable, session_.path()}};
  added.insert(options_.environment.begin(), options_.environment.end());
  if (std::getenv("NVTX_INJECTION64_PATH") == nullptr) added["NVTX_INJECTION64_PATH"] = collector;
  if (options_.sampling.synchronous) added["CUDA_LAUNCH_BLOCKING"] = "1";
  const bool uses_counters = kind_ == RunKind::counters;
  if (const auto library = uses_counters ? find_cupti() : find_sanitizer())
    added[uses_counters ? cupti_variable : sanitizer_variable] = *library;
  return added;
}

void EngineRun::watch() {
  constexpr double first_progress_seconds = 3;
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
    if (kind_ != RunKind::counters && !options_.sampling.global_only)
      line += " (--global-only may be faster)";
  }
  fmt::print(stderr, "{}\n", line);
  samples_at_last_progress_ = journals_.samples();
  next_progress_ = now + std::min(now - started_, 300.0);
}

void EngineRun::stop() {
  if (!ending_) child_->terminate();
}

int EngineRun::wait_for_end() {
  while (!ending_) ending_ = child_->wait(1s);
  return ending_->status;
}

void EngineRun::explain_silence() {
  const auto has_note = [&](NoteKind kind) {
    return std::ranges::count(recording_.notes, kind, &Note::kind) > 0;
  };
  if (has_launched(recording_) || !recording_.failures.empty()) return;
  if (const auto obstacle = find_missing_gpu()) {
    add_unique(recording_.notes, *obstacle);
  } else if (has_note(NoteKind::collector_not_loaded) || has_note(NoteKind::collector_error)) {
    return;
  } else if (journals_.processes() == 0) {
    recording_.notes.push_back({NoteKind::collector_not_loaded, ""});
  } else {
    std::string where;
    if (!options_.sampling.profile_from_start) where = "after cudaProfilerStart";
    if (options_.delay > 0 || options_.duration) where = "within --delay and --duration";
    if (has_note(NoteKind::none_selected)) where = "that -k matches";
    recording_.notes.push_back({NoteKind::no_kernel_launched, where});
  }
}

// A program that asks about a kernel and then runs others has handled the answer.
void EngineRun::keep_real_failures(ProgramDetails& details) {
  std::vector<Failure> failures;
  for (std::size_t i = 0; i < recording_.failures.size(); ++i) {
    const FailureOrigin& origin = journals_.failure_origin(i);
    if (origin.was_look_up && has_launched(recording_)) continue;
    if (details.add_advice(recording_.failures[i], origin.stack))
      add_unique(failures, recording_.failures[i]);
  }
  recording_.failures = std::move(failures);
}

void EngineRun::gather() {
  journals_.catch_up();
  ProgramDetails details(recording_);
  keep_real_failures(details);
  for (const Note& note : monitor_ ? monitor_->obstacles() : std::vector<Note>())
    add_unique(recording_.notes, note);
  monitor_.reset();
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
    if (kind_ == RunKind::counters && !kernel.debug_build) details.add_model_profiles(kernel, origin.stack);
    details.add_types(kernel, origin.stack);
    details.add_caller(kernel, origin.stack);
  }
  const auto launched_from =
      recording_.kernels.empty() ? std::vector<HostFrame>() : journals_.origin(0).stack;
  details.add_source_text(launched_from.empty() ? options_.command.front() : launched_from.front().object);
}

}  // namespace coalesce
