#include "fix/reference.hpp"

#include <chrono>
#include <thread>

namespace coalesce {
namespace {

// As a float or a double it is next to zero, so a sum that starts from unset memory still comes out right.
constexpr std::uint8_t mark_of_unwritten_memory = 0x0b;

constexpr std::size_t fewest_timed_runs = 3, most_timed_runs = 30;
constexpr double most_seconds_of_timing = 20;  // of one build, once it has the fewest runs

// Two runs show whether results vary, and these show by how much.
constexpr std::size_t runs_to_learn_a_spread = 5;

// Where results vary, one run in many is far off by chance.
constexpr int runs_to_confirm_a_difference = 3;

// A program that takes its seed from the clock repeats itself within one second.
void wait_for_next_second() {
  using namespace std::chrono;
  constexpr milliseconds lag_of_coarse_clock(20);
  std::this_thread::sleep_until(ceil<seconds>(system_clock::now()) + lag_of_coarse_clock);
}

// A program often prints its own name, and those of its files.
std::string as_if_run_by(std::string text, const std::vector<std::string>& command,
                         const std::vector<std::string>& usual) {
  for (std::size_t i = 0; i < std::min(command.size(), usual.size()); ++i) {
    const std::string& word = command[i];
    const bool is_a_path = word.find_first_of("./") != std::string::npos &&
                           std::ranges::any_of(word, [](unsigned char c) { return std::isalpha(c) != 0; });
    if (!is_a_path || word == usual[i]) continue;
    for (std::size_t at = text.find(word); at != std::string::npos;
         at = text.find(word, at + usual[i].size()))
      text.replace(at, word.size(), usual[i]);
  }
  return text;
}

}  // namespace

Reference::Reference(RunOptions program, Settings settings, MeasuredBuild& measured,
                     const ObservedRun* profiled)
    : program_(std::move(program)), settings_(std::move(settings)) {
  if (profiled != nullptr) {
    failures_ = profiled->recording.failures;
    outputs_ = outputs_in(profiled->recording);
  }
  const auto lacks_a_spread = [&] {
    return !settings_.runs && text_ && output_varies() && measured.costs.size() < runs_to_learn_a_spread;
  };
  for (double spent = 0; !has_enough_times(measured, spent) || lacks_a_spread();) {
    if (text_ && (measured.costs.size() == 1 || lacks_a_spread())) wait_for_next_second();
    const ObservedRun timed = timed_run(program_, std::nullopt);
    require_success(timed, settings_.failure);
    failures_.insert(failures_.end(), timed.recording.failures.begin(), timed.recording.failures.end());
    measured.add_times(timed.recording, timed.seconds);
    usual_seconds_ = std::max(usual_seconds_, timed.seconds);
    spent += timed.seconds;
    if (settings_.compares_results) learn_output(timed);
  }
  const std::vector<double> totals = measured.totals_of(measured.kernels());
  is_noisy_ = std::ranges::max(totals) > (1 + 2 * least_gain) * std::ranges::min(totals);
  if (!settings_.compares_results) return;
  if (profiled != nullptr) learn_timings(*profiled);
  learn_memory();
}

bool Reference::has_enough_times(const MeasuredBuild& measured, double seconds_spent) const {
  const std::size_t runs = measured.costs.size();
  if (settings_.runs) return runs >= *settings_.runs;
  return runs >= fewest_timed_runs &&
         (runs >= most_timed_runs || seconds_spent >= most_seconds_of_timing || measured.has_settled());
}

void Reference::learn_output(const ObservedRun& run) {
  if (text_) {
    text_->learn(run.text());
    files_->learn(run.files);
  } else {
    text_.emplace(run.text());
    files_.emplace(run.files);
  }
}

void Reference::learn_timings(const ObservedRun& slowed) {
  text_->learn_timings(slowed.text());
  files_->learn_timings(slowed.files);
}

// New memory is marked, so that a missing write shows. But many programs count on its being zero.
std::optional<ObservedRun> Reference::first_watched_run() {
  Comparison ignored;
  ObservedRun marked = watched_run(program_, mark_of_unwritten_memory, outputs_, usual_seconds_);
  const auto is_undisturbed = [&] {
    return fault_of(marked).empty() &&
           difference_in(marked, {.share = rounding_bound(ValueKind::single)}, ignored).empty();
  };
  if (!is_undisturbed()) {
    ObservedRun cleared = watched_run(program_, 0, outputs_, usual_seconds_);
    if (const std::string fault = fault_of(cleared); !fault.empty()) {
      why_no_memory_ = "while it is watched, " + fault;
      return std::nullopt;
    }
    learn_timings(cleared);
    if (!is_undisturbed()) return cleared;
  }
  fresh_byte_ = mark_of_unwritten_memory;
  return marked;
}

void Reference::learn_memory() {
  std::optional<ObservedRun> first = first_watched_run();
  if (!first) return;
  if (first->memory.empty()) {
    why_no_memory_ = "no launch was seen";
    return;
  }
  ExpectedMemory memory(std::move(first->memory), fresh_byte_);
  for (std::size_t runs = 1; runs < (memory.varies() ? runs_to_learn_a_spread : 2); ++runs) {
    if (runs == 1 || !memory.repeats()) wait_for_next_second();
    const ObservedRun watched = watch(program_);
    if (const std::string fault = fault_of(watched); !fault.empty()) {
      why_no_memory_ = "while it is watched, " + fault;
      return;
    }
    learn_timings(watched);
    memory.learn(watched.memory);
  }
  files_->learn_layouts(memory.padded_layouts());
  memory_.emplace(std::move(memory));
}

ObservedRun Reference::watch(const RunOptions& program) const {
  return watched_run(program, fresh_byte_.value_or(0), outputs_, usual_seconds_);
}

std::string Reference::glance_at(const RunOptions& other, MeasuredBuild& measured) const {
  while (measured.costs.size() < (is_noisy_ ? fewest_timed_runs : 1)) {
    const ObservedRun timed = timed_run(other, patience_for(usual_seconds_));
    if (std::string fault = fault_of(timed); !fault.empty()) return fault;
    measured.add_times(timed.recording, timed.seconds);
  }
  return "";
}

Slack Reference::judge_memory(const RunOptions& other, const KnownEdit& edit, Comparison& found) const {
  found.why_no_memory = why_no_memory_;
  if (!memory_) return {.share = edit.reorders_arithmetic ? rounding_bound(ValueKind::single) : 0};
  double largest_excused = 0;
  for (int run = 0; run < (memory_->varies() ? runs_to_confirm_a_difference : 1); ++run) {
    if (run > 0) wait_for_next_second();
    const ObservedRun watched = watch(other);
    found = {.difference = fault_of(watched)};
    if (!found.difference.empty()) return {};
    largest_excused = memory_->compare(watched.memory, edit, found);
    if (found.difference.empty()) break;
  }
  const bool threads_may_round = memory_->varies() || memory_->depends_on_thread_order();
  if (threads_may_round) found.rounding.clear();
  // A printed result may have been summed in single precision, whatever the buffers hold.
  const double share = std::max(found.memory.bound, rounding_bound(ValueKind::single));
  const bool has_rounded = found.memory.bound > 0;
  return {.share = has_rounded || threads_may_round ? share : 0,
          .floor = 2 * largest_excused,
          .frees_varying_numbers = found.memory.count > 0 && !has_rounded && !threads_may_round};
}

std::string Reference::difference_in(const ObservedRun& run, const Slack& slack, Comparison& found) const {
  const std::string printed = text_->difference_from(
      as_if_run_by(run.text(), run.recording.command, program_.command), slack, "prints");
  return printed.empty() ? files_->compare(run.files, slack, found.files) : "it " + printed;
}

// Files and output can be the same without the edited kernel having any part in them. They count only where
// they hold more than a banner, and memory does not show that the results vary.
VerifiedBy Reference::evidence_beside_memory(const Comparison& found) const {
  if (found.memory.unrepeatable > 0) return VerifiedBy::exit_status;
  if (files_->hold_results()) return VerifiedBy::files;
  const bool lacks_memory = !found.why_no_memory.empty() || found.misses_a_result;
  return lacks_memory && text_->has_computed_numbers() ? VerifiedBy::output : VerifiedBy::exit_status;
}

void Reference::judge(const RunOptions& other, const KnownEdit& edit, MeasuredBuild& measured) const {
  judge_output(other, judge_memory(other, edit, measured.comparison), measured);
}

void Reference::judge_beside_memory(const RunOptions& other, MeasuredBuild& measured) const {
  measured.comparison.misses_a_result = true;
  judge_output(other, {.share = rounding_bound(ValueKind::single)}, measured);
}

void Reference::judge_output(const RunOptions& other, const Slack& slack, MeasuredBuild& measured) const {
  Comparison& found = measured.comparison;
  const bool may_be_chance =
      text_ && (output_varies() || (memory_ && !memory_->repeats())) && !slack.frees_varying_numbers;
  int differing_runs = 0;
  for (double spent = 0; found.difference.empty() && !has_enough_times(measured, spent);) {
    const ObservedRun timed = timed_run(other, patience_for(usual_seconds_));
    found.difference = fault_of(timed);
    if (!found.difference.empty()) return;
    const std::string difference = text_ ? difference_in(timed, slack, found) : "";
    if (difference.empty()) {
      measured.add_times(timed.recording, timed.seconds);
      spent += timed.seconds;
    } else if (may_be_chance && ++differing_runs < runs_to_confirm_a_difference) {
      wait_for_next_second();
    } else {
      found.difference = difference;
    }
  }
  found.lines = text_ ? text_->compared_lines() : 0;
  found.evidence = text_ ? evidence_beside_memory(found) : VerifiedBy::exit_status;
}

}  // namespace coalesce
