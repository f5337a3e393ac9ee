#include <array>
#include <nlohmann/json.hpp>

#include "fixes/parts/fix_words.hpp"
#include "report/comparison_report.hpp"
#include "report/fix_report.hpp"

namespace coalesce {
namespace {

constexpr std::array attempt_verdict_names{
    "pending",        "kept",         "assumed",     "unconfirmed", "no-faster", "slower",     "untimed",
    "results-differ", "build-failed", "not-rebuilt", "refused",     "too-small", "superseded", "by-hand"};
static_assert(attempt_verdict_names.size() == static_cast<std::size_t>(Attempt::Verdict::by_hand) + 1);

VerifiedBy weakest_evidence(const FixOutcome& outcome) {
  std::optional<VerifiedBy> weakest;
  for (const Attempt& attempt : outcome.attempts) {
    if (attempt.verdict == Attempt::Verdict::kept)
      weakest = std::min(weakest.value_or(attempt.evidence), attempt.evidence);
  }
  return weakest.value_or(VerifiedBy::none);
}

template <class Change>
nlohmann::ordered_json change_as_json(const std::optional<Change>& change, bool is_known = true) {
  if (!change || !is_known) return nullptr;
  return {{"before", change->before}, {"after", change->after}};
}

nlohmann::ordered_json number_or_null(const std::optional<double>& number) {
  return number ? nlohmann::ordered_json(*number) : nullptr;
}

}  // namespace

std::string with_fix_member(const std::string& json_report, const FixOutcome& outcome) {
  using nlohmann::ordered_json;
  ordered_json edits = ordered_json::array();
  for (const Attempt& attempt : outcome.attempts) {
    const Fix& fix = attempt.advice.fix;
    edits.push_back({{"kind", common::kind_of(fix)},
                     {"subject", subject_of(fix)},
                     {"name", edit_name(attempt)},
                     {"kernels", attempt.kernels},
                     {"round", attempt.round + 1},
                     {"assumptions", attempt.assumptions},
                     {"reorders_arithmetic", attempt.reorders_arithmetic},
                     {"verdict", attempt_verdict_names.at(static_cast<std::size_t>(attempt.verdict))},
                     {"reason", attempt.reason},
                     {"verified_by", name_of(attempt.evidence)},
                     {"efficiency", change_as_json(attempt.efficiency)},
                     {"seconds", change_as_json(attempt.cost, !outcome.is_predicted)},
                     {"predicted_efficiency", number_or_null(attempt.predicted_efficiency)},
                     {"predicted_speed_up", number_or_null(attempt.predicted_speed_up)}});
  }
  ordered_json report = ordered_json::parse(json_report);
  report["fix"] = {{"measured", !outcome.is_predicted},
                   {"verified_by", name_of(weakest_evidence(outcome))},
                   {"compared", comparison_json(outcome.comparison)},
                   {"seconds", change_as_json(outcome.total, !outcome.is_predicted)},
                   {"builds", outcome.builds},
                   {"include_path", outcome.headers.empty() ? ordered_json() : ordered_json(outcome.headers)},
                   {"edits", edits}};
  return report.dump(1, ' ', false, ordered_json::error_handler_t::replace) + "\n";
}

}  // namespace coalesce
