#include "report/fix_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "report/comparison_report.hpp"
#include "report/phrases.hpp"
#include "report/printable.hpp"
#include "report/text_layout.hpp"
#include "report/wording.hpp"

namespace coalesce {
namespace {

using AttemptVerdict = Attempt::Verdict;

std::string signed_share(const BeforeAndAfter& change) {
  return fmt::format("{:+.0f}%", 100 * (change.after / change.before - 1));
}

std::string time_change(const BeforeAndAfter& change) {
  return duration_text(change.before) + " -> " + duration_text(change.after);
}

std::string speed_up_of(const BeforeAndAfter& change) {
  return speed_up_text(change.after > 0 ? std::optional(change.before / change.after) : std::nullopt);
}

std::string for_the_shell(const std::string& word) {
  if (word.find_first_of(" \t\"'\\$`&|;<>()*?[#~") == std::string::npos) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

// A kernel that the model could not follow may hide a fix.
std::string gaps_of_the_model(const RunResult& run, std::size_t top) {
  std::string text;
  std::size_t count = 0;
  for (const KernelResult& kernel : run.kernels) {
    const std::vector<std::string> reasons =
        words(kernel.unmeasured.empty() ? kernel.notes : kernel.unmeasured);
    if (!reasons.empty() && ++count <= top) text += wrapped("note: ", kernel.label + ": " + reasons.front());
  }
  if (count > top) text += wrapped("note: ", "and " + counted(count - top, "more kernel") + " (--top all)");
  return text.empty() ? text : text + "\n";
}

std::string kept_text(VerifiedBy evidence) {
  if (evidence < VerifiedBy::output) return "kept; proved, not compared";
  return fmt::format("kept; verified by {}{}", evidence == VerifiedBy::check ? "--" : "", name_of(evidence));
}

// The one line that lets the build find aligned/.
std::string include_advice(const FixOutcome& outcome) {
  const std::string& folder = outcome.headers;
  if (folder.empty()) return "";
  const auto [where, line] =
      outcome.build_tool == BuildTool::cmake
          ? std::pair("CMakeLists.txt, before its targets", "include_directories(\"" + folder + "\")")
      : outcome.build_tool == BuildTool::make
          ? std::pair("the Makefile", "export CPATH := " + folder + ":$(CPATH)")
          : std::pair("the build's commands", "export CPATH=" + for_the_shell(folder) + ":$CPATH");
  return wrapped("", fmt::format("The edits use aligned's headers. Add this line to {}:", where)) + "  " +
         line + "\n\n";
}

// Its struct or variable, or else its kernel.
std::string short_name(const Attempt& attempt) {
  const std::string name = common::name_in(attempt.advice.fix);
  return name.empty() && !attempt.kernels.empty()
             ? some_of({attempt.kernels.begin(), attempt.kernels.end()}, 1)
             : name;
}

class FixTeller {
 public:
  FixTeller(const FixOutcome& outcome, bool lists_all) : outcome_(outcome), lists_all_(lists_all) {}

  std::string figures() const {
    std::vector<std::vector<std::string>> rows{
        outcome_.is_predicted ? std::vector<std::string>{"edit", "efficiency", "traffic", "result"}
                              : std::vector<std::string>{"edit", "efficiency", "time", "speed-up", "result"}};
    std::size_t number = 0;
    for (const Attempt* attempt : in_order()) {
      ++number;
      if (attempt->cost) rows.push_back(row(*attempt, fmt::format("{} {}", number, short_name(*attempt))));
    }
    if (rows.size() == 1) return "";
    if (outcome_.total && !outcome_.is_predicted) rows.push_back(total_row(*outcome_.total));
    std::string text = table(rows);
    while (text.ends_with(" \n")) text.erase(text.size() - 2, 1);
    return text + "\n" + wrapped("", legend()) + "\n";
  }

  std::string entries(std::size_t top) const {
    std::string text;
    std::size_t number = 0, by_hand = 0;
    for (const Attempt* attempt : in_order()) {
      if (attempt->verdict == AttemptVerdict::by_hand && ++by_hand > top) continue;
      text += entry(*attempt, ++number);
    }
    if (by_hand > top)
      text += fmt::format("{} more to make by hand (--top all lists them).\n", by_hand - top);
    return text.empty() ? text : text + "\n";
  }

  std::string comparison() const {
    const bool has_compared = kept_edits() > 0 && outcome_.comparison.evidence != VerifiedBy::none;
    return has_compared ? wrapped("", comparison_text(outcome_.comparison)) + "\n" : "";
  }

  std::string state_of_sources() const {
    if (outcome_.left_edited.empty()) return "The sources are as they were";
    return fmt::format("This run changed no source, but {} may still hold an earlier run's trial edit",
                       fmt::join(outcome_.left_edited, " and "));
  }

  std::string conclusion(const std::string& patch_file) const {
    const std::size_t kept = kept_edits();
    const bool tried =
        std::ranges::any_of(outcome_.attempts, [](const Attempt& each) { return each.cost.has_value(); });
    const bool would_pay = std::ranges::any_of(
        outcome_.attempts, [](const Attempt& each) { return each.verdict <= AttemptVerdict::unconfirmed; });
    std::string text = outcome_.is_predicted ? "The program was not run. " : "";
    if (kept == 0) {
      text += !tried && in_order().empty() ? "The profile shows no fix that would pay"
              : tried && !would_pay        ? "No edit paid"
                                           : "No edit was kept";
      return wrapped("", text + (outcome_.left_edited.empty() ? ", and the sources are as they were."
                                                              : ". " + state_of_sources() + "."));
    }
    text += fmt::format("Kept {}, in {}. ", counted(kept, "edit"), counted(outcome_.builds, "build"));
    if (outcome_.untimed_kernels > 0)
      text += fmt::format("The figures leave out {} whose cost is unknown. ",
                          counted(outcome_.untimed_kernels, "kernel"));
    const std::string where = outcome_.patch_root.empty() ? "" : " in " + outcome_.patch_root;
    if (outcome_.is_applied) return wrapped("", text + "The edits are in the sources.");
    if (patch_file.empty())
      return wrapped("", text + state_of_sources() + "; the patch below is for `git apply`" + where + ".");
    return wrapped("", text + state_of_sources() + ". To make the edits" + where + ":") + "  git apply " +
           for_the_shell(patch_file) + "\n";
  }

 private:
  std::size_t kept_edits() const {
    return static_cast<std::size_t>(
        std::ranges::count(outcome_.attempts, AttemptVerdict::kept, &Attempt::verdict));
  }

  std::vector<std::string> total_row(const BeforeAndAfter& total) const {
    if (kept_edits() == 0) return {"whole run", "", duration_text(total.before), "", ""};
    return {"whole run", "", time_change(total), speed_up_of(total), ""};
  }

  std::string legend() const {
    if (outcome_.is_predicted) {
      return "All of this is predicted from the rebuilt PTX; in brackets, what was expected before the edit. "
             "Less traffic need not be faster.";
    }
    return "Predictions are in brackets. Times are of the kernels, over all launches: the median of " +
           runs_text(outcome_.runs) + ".";
  }

  // The edit under which the report gives this one's time: the one that beat it, or the best that failed.
  const Attempt* leader_of(const Attempt& attempt) const {
    const auto has_lost = [](const Attempt& each) {
      return each.cost && each.verdict >= AttemptVerdict::no_faster && !each.has_failed() &&
             !each.program_seconds;
    };
    if (!has_lost(attempt)) return nullptr;
    const auto rank = [&](const Attempt& each) {
      return std::pair(!has_lost(each), each.cost->before - each.cost->after);
    };
    const Attempt* leader = &attempt;
    for (const Attempt& other : outcome_.attempts) {
      const bool leads = other.cost && (other.verdict <= AttemptVerdict::assumed || has_lost(other));
      // What was tried on top of a kept edit, in vain, belongs to that edit too.
      const bool is_in_time =
          other.round == attempt.round || (other.round < attempt.round && !has_lost(other));
      if (!leads || !is_in_time || !have_one_in_common(other.reach(), attempt.kernels)) continue;
      if (rank(other).first && rank(*leader).first ? other.round > leader->round
                                                   : rank(other) > rank(*leader))
        leader = &other;
    }
    return leader != &attempt ? leader : nullptr;
  }

  bool matters(const Attempt& attempt) const {
    using Standing = Attempt::Standing;
    if (attempt.cost || attempt.verdict < AttemptVerdict::refused) {
      const bool is_idle_guess =
          attempt.verdict == AttemptVerdict::untimed && attempt.standing == Standing::guessed;
      return leader_of(attempt) == nullptr && !is_idle_guess;
    }
    if (attempt.verdict != AttemptVerdict::refused) return attempt.standing == Standing::advised;
    const auto serves_it = [&](const Attempt& other) {
      return other.verdict <= AttemptVerdict::unconfirmed &&
             have_one_in_common(other.kernels, attempt.kernels);
    };
    return lists_all_ || attempt.standing == Standing::advised ||
           (attempt.standing == Standing::offered && std::ranges::none_of(outcome_.attempts, serves_it));
  }

  // Kept edits first, then those that were tried, and then the advice.
  std::vector<const Attempt*> in_order() const {
    std::vector<const Attempt*> order;
    for (const Attempt& attempt : outcome_.attempts) {
      if (matters(attempt)) order.push_back(&attempt);
    }
    std::ranges::stable_sort(order, {}, &Attempt::verdict);
    return order;
  }

  std::string result_of(const Attempt& attempt) const {
    if (attempt.verdict == AttemptVerdict::kept) return "kept";
    if (attempt.verdict == AttemptVerdict::assumed) return "--assume";
    if (attempt.verdict == AttemptVerdict::slower) return outcome_.is_predicted ? "worse" : "slower";
    if (attempt.verdict == AttemptVerdict::no_faster)
      return outcome_.is_predicted ? "no better" : "no faster";
    return "not kept";
  }

  std::string rivals_of(const Attempt& leader, bool are_on_top) const {
    std::vector<std::string> rivals;
    for (const Attempt& attempt : outcome_.attempts) {
      if (leader_of(attempt) != &leader || (attempt.round > leader.round) != are_on_top) continue;
      const CostChange& cost = attempt.cost.value();
      rivals.push_back(fmt::format("{} ({})", edit_name(attempt),
                                   outcome_.is_predicted ? signed_share(cost) : speed_up_of(cost)));
    }
    if (rivals.empty()) return "";
    return fmt::format("Tried {}: {}.", are_on_top ? "on top of it" : "in its place",
                       fmt::join(rivals, "; "));
  }

  std::vector<std::string> row(const Attempt& attempt, const std::string& name) const {
    std::string efficiency = "-";
    if (attempt.efficiency) {
      efficiency = percent(attempt.efficiency->before) + " -> " + percent(attempt.efficiency->after);
      if (attempt.predicted_efficiency) efficiency += " (" + percent(*attempt.predicted_efficiency) + ")";
    }
    if (outcome_.is_predicted) return {name, efficiency, signed_share(*attempt.cost), result_of(attempt)};
    const std::string predicted =
        attempt.predicted_speed_up ? fmt::format(" ({:.1f}x)", *attempt.predicted_speed_up) : "";
    return {name, efficiency, time_change(*attempt.cost), speed_up_of(*attempt.cost) + predicted,
            result_of(attempt)};
  }

  std::string why_slower(const Attempt& attempt) const {
    if (attempt.program_seconds)
      return "undone: its work on the host slows the program (" + time_change(*attempt.program_seconds) + ")";
    const auto change = [&](const BeforeAndAfter& cost) {
      return outcome_.is_predicted ? signed_share(cost) : time_change(cost);
    };
    std::string text = outcome_.is_predicted ? "undone: it adds traffic" : "undone: it slows the run";
    if (attempt.run_cost) text += " (" + change(*attempt.run_cost) + ")";
    if (!attempt.slowed_kernel.empty())
      text += "; " + attempt.slowed_kernel + " goes " + change(attempt.slowed_cost);
    return text;
  }

  std::string why_unknown(const KernelResult& kernel) const {
    if (!outcome_.is_predicted) return kernel.label + " could not be timed";
    std::vector<std::string> reasons = words(kernel.unmeasured.empty() ? kernel.notes : kernel.unmeasured);
    std::ranges::copy_if(kernel.assumptions, std::back_inserter(reasons), [](const std::string& assumption) {
      return assumption.find("--arg") != std::string::npos;
    });
    return "the model cannot count the traffic of " + kernel.label +
           (reasons.empty() ? "" : ": " + reasons.front());
  }

  std::string explanation(const Attempt& attempt) const {
    switch (attempt.verdict) {
      case AttemptVerdict::kept: return kept_text(attempt.evidence);
      case AttemptVerdict::assumed:
        return attempt.cost ? speed_up_of(*attempt.cost) + " as timed, but made only with --assume"
                            : "made only with --assume";
      case AttemptVerdict::unconfirmed:
        return fmt::format(
            "not kept: it {}, and the results could not be compared, because the program {}. --check can "
            "stand in for that",
            attempt.reorders_arithmetic ? "reorders arithmetic" : "is not proved",
            outcome_.is_predicted ? "was not run" : "does not repeat or show them");
      case AttemptVerdict::slower: return why_slower(attempt);
      case AttemptVerdict::no_faster:
        if (outcome_.is_predicted) return "undone: the traffic does not fall";
        return "undone: no faster, within the run's noise of " + duration_text(attempt.run_noise);
      case AttemptVerdict::untimed: return "not kept: " + why_unknown(attempt.unknown_kernel.value());
      case AttemptVerdict::results_differ: return "undone, because the results change: " + attempt.reason;
      case AttemptVerdict::build_failed: return "undone, because the build fails: " + attempt.reason;
      case AttemptVerdict::not_rebuilt:
        return "undone, because --build did not make " + attempt.reason + " again";
      case AttemptVerdict::refused: return "not made: " + attempt.reason;
      case AttemptVerdict::too_small:
        return "not tried: its kernels take too little of the run for a gain to show";
      case AttemptVerdict::superseded: return "not kept: another edit changes the same code";
      case AttemptVerdict::pending:
      case AttemptVerdict::by_hand: break;
    }
    return "this one has to be made by hand";
  }

  std::vector<std::string> remarks_on(const Attempt& attempt) const {
    const PartsLeftOut& parts = attempt.left_out;
    std::vector<std::string> sentences;
    if (attempt.verdict == AttemptVerdict::kept) sentences = parts.still_by_value;
    if (!parts.why_not_whole.empty())
      sentences.push_back("aligned::load and store are left out: " + parts.why_not_whole);
    if (parts.lacks_headers)
      sentences.emplace_back(
          "Install aligned's headers with coalesce-report, or add their folder to the build.");
    if (attempt.verdict <= AttemptVerdict::unconfirmed && !attempt.assumptions.empty())
      sentences.push_back(fmt::format("It assumes that {}.", fmt::join(attempt.assumptions, ", and that ")));
    if (attempt.verdict <= AttemptVerdict::assumed && attempt.reorders_arithmetic)
      sentences.emplace_back(
          "It reorders floating-point arithmetic, so the last digits can change; --exact forbids that.");
    for (const bool are_on_top : {false, true}) sentences.push_back(rivals_of(attempt, are_on_top));
    std::erase(sentences, "");
    return sentences;
  }

  std::string entry(const Attempt& attempt, std::size_t number) const {
    const std::string lead = fmt::format("{}. ", number), indent(lead.size(), ' ');
    const std::string place = place_of(attempt.advice.fix);
    const std::string name = attempt.verdict == AttemptVerdict::by_hand
                                 ? fmt::format("{}", fmt::join(attempt.kernels, ", "))
                                 : edit_name(attempt);
    std::string text =
        wrapped(lead, name + (name.ends_with(place) ? "" : " (" + place + ")") + ": " + explanation(attempt));
    for (const std::string& sentence : remarks_on(attempt)) text += wrapped(indent, sentence);
    const bool is_left_to_the_user = attempt.verdict == AttemptVerdict::by_hand ||
                                     attempt.verdict == AttemptVerdict::refused ||
                                     (attempt.verdict <= AttemptVerdict::unconfirmed && !attempt.cost);
    if (!is_left_to_the_user || attempt.standing != Attempt::Standing::advised) return text;
    const FixWords advice = words(attempt.advice);
    const std::string gain =
        attempt.predicted_speed_up ? fmt::format(" (predicted: {:.1f}x)", *attempt.predicted_speed_up) : "";
    text += wrapped(indent + "advice  ", advice.summary + gain);
    for (const std::string& step : advice.steps) text += wrapped(indent + "        ", step);
    if (!advice.needs.empty()) text += wrapped(indent + "needs   ", advice.needs);
    return text;
  }

  const FixOutcome& outcome_;
  bool lists_all_;
};

}  // namespace

std::string edit_name(const Attempt& attempt) {
  const std::string name = words_of(attempt.advice.fix, attempt.advice.places).name;
  return name.empty() ? subject_of(attempt.advice.fix) : name;
}

std::string fix_text(const FixOutcome& outcome, const RunResult& run, const std::string& patch_file,
                     std::size_t top) {
  const FixTeller teller(outcome, top == std::numeric_limits<std::size_t>::max());
  std::string text = wrapped("", "coalesce-report fix: " + run.command + ": " + provenance_text(run)) + "\n";
  for (const std::string& warning : warnings_of(run)) text += wrapped("warning: ", warning) + "\n";
  text += teller.figures() + teller.entries(top);
  if (outcome.is_predicted) text += gaps_of_the_model(run, top);
  // They tell why there is nothing to do, such as a build without -lineinfo.
  if (outcome.attempts.empty()) {
    for (const std::string& note : notes_of(run)) text += wrapped("note: ", note) + "\n";
  }
  return text + teller.comparison() + include_advice(outcome) + teller.conclusion(patch_file);
}

}  // namespace coalesce
