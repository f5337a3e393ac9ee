#include "report/summary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/access/behaviour.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/results/times.hpp"
#include "recording/collections.hpp"
#include "report/document.hpp"
#include "report/phrases.hpp"
#include "report/wording.hpp"

namespace coalesce {
namespace {

// A costly kernel that leaves the GPU idle is worth an edit, if not one that can be spelt out. Else null.
const char* other_remedy(const Remark& limit) {
  if (limit.kind == RemarkKind::one_thread) return "a parallel algorithm";
  if (limit.kind == RemarkKind::blocks_start_slowly) return "fewer and larger blocks";
  return leaves_gpu_idle(limit) ? "more threads in more blocks" : nullptr;
}

constexpr const char* fewer_launches = "fewer launches, by joined kernels or a CUDA graph";

bool wastes_most_sectors(const KernelResult& kernel) {
  return 2 * kernel.waste_share.value_or(Bounds{}).least > 1;
}

// Null only if the figures show a limit that no edit to the accesses or the launch would move. Wasteful
// accesses also cost instructions, so arithmetic as the limit does not excuse them.
const char* worth_measuring(const KernelResult& kernel) {
  using enum RemarkKind;
  constexpr double most_wavefronts_over_ideal = 1.25;
  const RemarkKind limit = kernel.limit.kind;
  if (!kernel.limit || !kernel.is_users) return nullptr;
  constexpr double longest_bare_launch = 3e-6;
  if (limit == too_short) return kernel.seconds > longest_bare_launch ? fewer_launches : nullptr;
  if (limit == l1_bound && kernel.shared.over_ideal > most_wavefronts_over_ideal)
    return "a layout of shared memory with fewer bank conflicts";
  if (limit == atomics_bound) return "combining updates before they reach memory";
  if (limit == few_warps) return "more threads, each with less of the work";
  if (wastes_most_sectors(kernel)) return "an order of the data that wastes fewer sectors";
  if (limit == bandwidth_bound || limit == arithmetic_bound) return nullptr;
  if (limit == l1_bound || limit == l2_bound)
    return "more results for each thread, from values that it keeps in registers";
  if (limit == waits_for_loads) return "unrolled loops with __restrict__ pointers, so that loads overlap";
  if (limit == too_little_per_thread || limit == dram_bound) return "several elements for each thread";
  return "another size of block";
}

std::string no_edit_text(const RunResult& run) {
  constexpr double least_judged_share = 0.6;
  if (run.sampled_time_share.value_or(1) < least_judged_share)
    return fmt::format(
        "No edit is worth making in the launches that were sampled, but they stand for only {} of the kernel "
        "time.",
        share(run.sampled_time_share));
  if (run.shares_are_bounds)
    return "No edit is worth making in the kernels that were timed, but others were not.";
  for (const KernelResult& kernel : run.kernels) {
    if (kernel.limit.kind == RemarkKind::stages_unread_data ||
        kernel.limit.kind == RemarkKind::may_page_fault)
      return fmt::format(
          "No other layout or launch would pay, but look at {}, which takes {} of the kernel time: {}.",
          kernel.label, share(kernel.time_share), words(kernel.limit));
    if (const char* remedy = kernel.is_users ? other_remedy(kernel.limit) : nullptr)
      return fmt::format("No edit to the memory accesses would pay, but {} might speed up {}: {}.", remedy,
                         kernel.label, words(kernel.limit));
  }
  const KernelResult& longest = run.kernels.front();
  if (longest.verdict)
    return fmt::format("No edit can be advised for {}, whose waste has no known cause.", longest.label);
  for (const KernelResult& kernel : run.kernels) {
    if (const char* trial = worth_measuring(kernel))
      return fmt::format(
          "No edit is predicted to pay, but the figures do not rule one out. {} takes {} of the kernel time: "
          "{}. What is most worth measuring is {}.",
          kernel.label, share(kernel.time_share), words(kernel.limit), trial);
  }
  if (!longest.is_users && wastes_most_sectors(longest))
    return fmt::format(
        "No edit is predicted to pay, but the figures do not rule one out. {} takes {} of the kernel time, "
        "and "
        "wastes most of its sectors. It is a library's, so look at the data and functions that you pass to "
        "it.",
        longest.label, share(longest.time_share));
  if (!longest.limit) return "No edit is worth making.";
  if (longest.limit.kind == RemarkKind::arithmetic_bound)
    return fmt::format(
        "No edit is worth making to the memory accesses. {} takes {} of the kernel time: {}, so only fewer "
        "instructions would speed it up.",
        longest.label, share(longest.time_share), words(longest.limit));
  return fmt::format("No edit is worth making. {} takes {} of the kernel time: {}.{}", longest.label,
                     share(longest.time_share), words(longest.limit),
                     longest.limit.kind == RemarkKind::too_short && longest.launches > 1
                         ? fmt::format(" What would help is {}.", fewer_launches)
                         : "");
}

// Counters alone, or a -G build, cannot show that there is nothing to edit.
bool has_verdict(const RunResult& run) {
  const auto is_judged = [](const KernelResult& kernel) {
    return kernel.engine && kernel.engine != Engine::counters && kernel.seconds && !kernel.debug_build;
  };
  return !run.edits.empty() || (!run.kernels.empty() && is_judged(run.kernels.front()));
}

std::size_t count_of(const RunResult& run, Edit::Worth worth) {
  return static_cast<std::size_t>(std::ranges::count(run.edits, worth, &Edit::worth));
}

std::string harm_text(const RunResult& run, const Edit& edit) {
  const std::string harm = edit.time_share
                               ? "add " + share_in_words(-*edit.time_share) + " to the kernel time"
                               : "waste more elsewhere";
  return fmt::format("{} is best left as it is: the usual remedy ({}) would {}.", title_of(run, edit),
                     words(run[edit.findings.front()].advice).summary, harm);
}

void add_minor_texts(const RunResult& run, bool follows_others, std::vector<std::string>& texts) {
  std::size_t own = 0, foreign = 0;
  std::vector<std::string> libraries;
  const Edit* first = nullptr;
  for (const Edit& edit : run.edits) {
    if (edit.worth != Edit::Worth::minor || edit.is_rival || edit.is_guess) continue;
    const Advice& advice = run[edit.findings.front()].advice;
    const bool is_foreign = !behaviour_of(advice.fix).is_edit;
    (is_foreign ? foreign : own) += edit.findings.size();
    if (is_foreign) add_unique(libraries, advice.places.library);
    if (!is_foreign && first == nullptr) first = &edit;
  }
  if (first != nullptr) {
    const Gain& gain = run[first->findings.front()].advice.gain;
    // The kernel's own limit is given elsewhere, and the one after the edit would seem to contradict it.
    const bool is_named_already = run.kernels[first->findings.front().kernel].limit && gain.range;
    const std::string reason = first->time_share >= 0.01
                                   ? " (" + share_in_words(*first->time_share) + " of the kernel time)"
                               : gain.why && gain.speed_up && !is_named_already ? " (" + words(gain.why) + ")"
                                                                                : "";
    texts.push_back(fmt::format("Fixing {} would save little{}{}{}.",
                                counted(own, follows_others ? "other finding" : "finding"),
                                own > 1 ? ", such as " : ": ", title_of(run, *first), reason));
  }
  if (const auto guess = std::ranges::find_if(run.edits, &Edit::is_guess); guess != run.edits.end())
    texts.push_back(fmt::format(
        "{} follows the data: only {} could mend it, by an unknown amount.", title_of(run, *guess),
        run[guess->findings.front()].advice.places.is_stack ? "another algorithm"
                                                            : "another order of the data"));
  if (foreign > 0)
    texts.push_back(fmt::format("{} {} inside {}, which you cannot edit.", counted(foreign, "finding"),
                                foreign > 1 ? "are" : "is", some_of(libraries, 3)));
}

std::string total_text(const RunDiff& diff) {
  const double speed_up = diff.seconds_before / diff.seconds_after;
  const std::string untimed = diff.untimed > 0 ? ", without " + counted(diff.untimed, "untimed kernel") : "";
  if (duration_text(diff.seconds_before) == duration_text(diff.seconds_after))
    return fmt::format("Total kernel time{}: {} in both runs.", untimed, duration_text(diff.seconds_after));
  return fmt::format(
      "Total kernel time{}: {} -> {}, {}.", untimed, duration_text(diff.seconds_before),
      duration_text(diff.seconds_after),
      speed_up >= 1 ? "a speed-up of " + speed_up_text(speed_up) : speed_up_text(1 / speed_up) + " as long");
}

template <class Holds>
void add_kernels(const RunDiff& diff, const char* heading, Holds holds, std::vector<std::string>& texts) {
  constexpr std::size_t most_named = 4;
  std::vector<std::string> labels;
  for (const KernelPair& pair : diff.pairs) {
    if (holds(pair)) labels.push_back((pair.after != nullptr ? pair.after : pair.before)->label);
  }
  if (!labels.empty()) texts.push_back(fmt::format("{}: {}.", heading, some_of(labels, most_named)));
}

}  // namespace

std::vector<std::string> unadvised_texts(const RunResult& run, std::size_t top) {
  std::vector<std::string> texts;
  if (has_verdict(run) && count_of(run, Edit::Worth::advised) == 0) texts.push_back(no_edit_text(run));
  std::size_t named = 0;
  for (const Edit& edit : run.edits) {
    // A remedy that would change next to nothing is no trap to warn of.
    if (edit.worth == Edit::Worth::harmful && -edit.time_share.value_or(-1) >= worthwhile_share &&
        named++ < std::max<std::size_t>(top, 1))
      texts.push_back(harm_text(run, edit));
  }
  add_minor_texts(run, named > 0 || count_of(run, Edit::Worth::advised) > 0, texts);
  return texts;
}

std::vector<std::string> summary_of(const RunResult& run) {
  const std::size_t advised = count_of(run, Edit::Worth::advised);
  std::vector<std::string> texts;
  if (advised > 0) {
    const Edit& first = run.edits.front();
    texts.push_back(counted(advised, "edit") + (advised > 1 ? " are" : " is") + " advised.");
    if (first.time_share > 0.0)
      texts.back() += (advised > 1 ? " The first saves " : " It saves ") + saving_text(run, first) + ".";
  } else if (has_verdict(run)) {
    texts = unadvised_texts(run, 1);
  } else {
    texts.emplace_back(run.has_figures() ? "There are no findings." : "No kernel was measured.");
  }
  double seconds = 0;
  for (const KernelResult& kernel : run.kernels) seconds += total_seconds(kernel);
  if (seconds > 0) {
    const KernelResult& longest = run.kernels.front();
    texts.push_back(fmt::format("The timed kernels ran for {} in all, of which {} took {}.",
                                duration_text(seconds), longest.label,
                                share_in_words(total_seconds(longest) / seconds)));
  }
  return texts;
}

std::vector<std::string> summary_of(const RunDiff& diff) {
  using Pair = const KernelPair&;
  std::vector<std::string> texts{diff.seconds_before > 0 ? total_text(diff)
                                                         : "The runs have no times to compare."};
  add_kernels(diff, "Slower than before", [](Pair pair) { return pair.is_slower; }, texts);
  add_kernels(diff, "Wasting more than before", [](Pair pair) { return pair.wastes_more; }, texts);
  add_kernels(
      diff, "Not compared, since -k left them out of one run", [](Pair pair) { return pair.is_left_out; },
      texts);
  return texts;
}

}  // namespace coalesce
