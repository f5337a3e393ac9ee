#include "report/summary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/access/behaviour.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/results/times.hpp"
#include "recording/collections.hpp"
#include "report/document.hpp"
#include "report/no_edit.hpp"
#include "report/phrases.hpp"
#include "report/wording.hpp"

namespace coalesce {
namespace {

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
  bool is_unsure = false;
  for (const Edit& edit : run.edits) {
    if (edit.worth != Edit::Worth::minor || edit.is_rival || edit.is_guess) continue;
    const Advice& advice = run[edit.findings.front()].advice;
    const bool is_foreign = !behaviour_of(advice.fix).is_edit;
    (is_foreign ? foreign : own) += edit.findings.size();
    if (is_foreign) add_unique(libraries, advice.places.library);
    if (!is_foreign && first == nullptr) first = &edit;
    constexpr double notable_share = 0.15;
    const Gain& gain = advice.gain;
    is_unsure |= !is_foreign && edit.unknown_share >= notable_share &&
                 (!gain.range || gain.range->most >= worthwhile_speed_up);
  }
  if (first != nullptr) {
    const Gain& gain = run[first->findings.front()].advice.gain;
    // The kernel's own limit is given elsewhere, and the one after the edit would seem to contradict it.
    const bool is_named_already = run.kernels[first->findings.front().kernel].limit && gain.range;
    const std::string reason = first->time_share >= 0.01
                                   ? " (" + share_in_words(*first->time_share) + " of the kernel time)"
                               : gain.why && gain.speed_up && !is_named_already ? " (" + words(gain.why) + ")"
                                                                                : "";
    texts.push_back(fmt::format("Fixing {} would save little{}{}{}{}.",
                                counted(own, follows_others ? "other finding" : "finding"),
                                is_unsure ? " or an unknown amount" : "", own > 1 ? ", such as " : ": ",
                                title_of(run, *first), reason));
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
  if (const KernelResult* longest = run.kernels.empty() ? nullptr : &run.kernels.front();
      longest != nullptr && !longest->engine && longest->time_share > 0.5 && run.has_figures())
    texts.push_back(
        fmt::format("{} takes {} of the kernel time, but has no sample, so nothing can be said of it.",
                    longest->label, share(longest->time_share)));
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
