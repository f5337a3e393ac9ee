#include "check/fixes/plan.hpp"

namespace check {

void Plan::refuse(const std::string& reason) {
  if (obstacle.empty()) obstacle = reason;
}

void Plan::agree_on(const std::string& place, const common::TextEdits& same) {
  edits.insert(same.begin(), same.end());
  if (agreed_.try_emplace(place, same).first->second != same)
    refuse(place + " is also compiled with other types, for which the edit would not hold");
}

void Plan::merge(const Plan& other) {
  // Files are read in parallel, and the reason must not depend on their order.
  if (!other.obstacle.empty() && (obstacle.empty() || other.obstacle < obstacle)) obstacle = other.obstacle;
  edits.insert(other.edits.begin(), other.edits.end());
  llvm::append_range(conditions, other.conditions);
  for (const auto& [place, same] : other.agreed_) agree_on(place, same);
  if (if_never_found.empty()) if_never_found = other.if_never_found;
  if (if_unchanged.empty()) if_unchanged = other.if_unchanged;
  is_found |= other.is_found;
}

std::string Plan::first_obstacle(const ProjectFacts& facts) const {
  if (!obstacle.empty()) return obstacle;
  if (!is_found) return if_never_found;
  if (edits.empty()) return if_unchanged;
  for (const Condition& condition : conditions) {
    if (std::string found = condition(facts); !found.empty()) return found;
  }
  return common::clash(edits, edits) ? "its edits would overlap" : "";
}

void FixPlan::assume_unless(Condition is_shown, std::string assumption) {
  assumed_unless_shown.emplace_back(std::move(is_shown), std::move(assumption));
}

std::set<std::string> FixPlan::all_assumptions(const ProjectFacts& facts) const {
  std::set<std::string> all = assumptions;
  for (const auto& [condition, assumption] : assumed_unless_shown) {
    if (!all.contains(assumption) && !condition(facts).empty()) all.insert(assumption);
  }
  return all;
}

void FixPlan::complete(const ProjectFacts& facts) {
  while (!completions.empty() && obstacle.empty()) {
    for (const auto& completion : std::exchange(completions, {})) completion(facts, *this);
  }
}

void FixPlan::merge(const FixPlan& other) {
  Plan::merge(other);
  add(other);
  assumptions.insert(other.assumptions.begin(), other.assumptions.end());
  llvm::append_range(assumed_unless_shown, other.assumed_unless_shown);
  llvm::append_range(completions, other.completions);
  extended.insert(other.extended.begin(), other.extended.end());
  called_less.insert(other.called_less.begin(), other.called_less.end());
  whole_moves.merge(other.whole_moves);
  for (const auto& [function, reference] : other.references) references[function].merge(reference);
  reordered.insert(other.reordered.begin(), other.reordered.end());
  reaches_every_file |= other.reaches_every_file;
  lacks_headers |= other.lacks_headers;
}

}  // namespace check
