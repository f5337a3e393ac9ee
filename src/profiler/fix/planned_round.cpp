#include "fix/planned_round.hpp"

#include <algorithm>

#include "recording/demangle.hpp"

namespace coalesce {
namespace {

// `pending` if only a build can tell.
Attempt::Verdict verdict_without_build(const Attempt& attempt, const FixOptions& options, bool is_predicted) {
  using enum Attempt::Verdict;
  if (!attempt.reason.empty()) return refused;
  if (!is_predicted || options.check) return pending;
  if (!attempt.assumptions.empty() && !options.assumes) return assumed;
  return attempt.needs_comparison() ? unconfirmed : pending;
}

}  // namespace

PlannedRound::PlannedRound(std::vector<Attempt> wanted, const MeasuredBuild& profile,
                           const FixOptions& options, const Checker& checker, const std::string& database) {
  for (const KernelResult& kernel : profile.run.kernels)
    functions_[kernel.label] = split_signature(kernel.name).function;
  std::vector<Fix> fixes;
  for (const std::size_t index : pending_in(wanted)) fixes.push_back(wanted[index].advice.fix);
  EditPlans answers = fixes.empty() ? EditPlans() : checker.plan(fixes, database);
  root = answers.root;
  std::size_t next = 0;
  for (Attempt& attempt : wanted) {
    if (attempt.verdict == Attempt::Verdict::pending) {
      adopt(std::move(attempt), std::move(answers.each.at(next++)), options, profile.is_predicted);
    } else {
      attempts.push_back(std::move(attempt));
      plans.emplace_back();
    }
  }
}

Labels PlannedRound::users_of_changed_buffers(const EditPlan& plan) const {
  std::set<std::string> users;
  for (const common::BufferChange& change : plan.effects.buffer_changes) {
    for (const auto& [function, parameter] : change.arguments) users.insert(function);
  }
  Labels labels;
  for (const auto& [label, function] : functions_) {
    if (users.contains(function)) labels.insert(label);
  }
  return labels;
}

void PlannedRound::adopt(Attempt attempt, EditPlan plan, const FixOptions& options, bool is_predicted) {
  // One edit to a template serves all of its instantiations, and one to an array all of its kernels.
  if (const auto twin = std::ranges::find(plans, plan.edits, &EditPlan::edits);
      !plan.edits.empty() && twin != plans.end()) {
    Attempt& first = attempts[static_cast<std::size_t>(twin - plans.begin())];
    if (!std::ranges::includes(first.reach(), attempt.reach())) first.predicted_speed_up.reset();
    first.bystanders.merge(attempt.reach());
    return;
  }
  attempt.reason = plan.obstacle;
  attempt.left_out = plan.left_out;
  attempt.assumptions = plan.assumptions;
  attempt.reorders_arithmetic = plan.effects.reorders_arithmetic;
  attempt.bystanders.merge(users_of_changed_buffers(plan));
  if (attempt.reorders_arithmetic && options.is_exact)
    attempt.reason = "it reorders floating-point arithmetic, which --exact forbids";
  attempt.verdict = verdict_without_build(attempt, options, is_predicted);
  if (!plan.left_out.why_not_whole.empty()) {
    // The prediction was for more than this edit.
    attempt.predicted_efficiency = attempt.predicted_speed_up = std::nullopt;
    if (auto* fix = common::part_of<common::ChangesStruct>(attempt.advice.fix)) fix->moves_whole = false;
  }
  attempts.push_back(std::move(attempt));
  plans.push_back(std::move(plan));
}

common::TextEdits PlannedRound::edits_of(const Selection& selection) const {
  common::TextEdits edits;
  for (const std::size_t index : selection)
    edits.insert(plans[index].edits.begin(), plans[index].edits.end());
  return edits;
}

KnownEdit PlannedRound::known_edit(KnownEdit earlier, const Selection& selection) const {
  KnownEdit edit = std::move(earlier);
  for (const std::size_t index : selection) {
    const common::EditEffects& effects = plans[index].effects;
    edit.layout_changes.push_back(plans[index].layout_change);
    edit.keeps_launches &= !effects.regroups_launches;
    edit.buffer_changes.insert(effects.buffer_changes.begin(), effects.buffer_changes.end());
    if (!effects.buffer_changes.empty()) edit.row_bytes.insert(common::size_in(attempts[index].advice.fix));
    edit.reorders_arithmetic |= effects.reorders_arithmetic;
    for (const auto& [label, function] : functions_) {
      if (effects.reorders_arithmetic && attempts[index].reach().contains(label))
        edit.reordering_kernels.insert(function);
    }
  }
  return edit;
}

bool PlannedRound::clash(std::size_t a, std::size_t b) const {
  return common::clash(plans[a].edits, plans[b].edits);
}

bool PlannedRound::introduces(std::size_t index, const KernelResult& kernel) const {
  const Signature signature = split_signature(kernel.name);
  // The library's own kernels are launched by its functions, under other names.
  const std::string sign = signature.scope.starts_with("aligned::") ? "aligned::" : signature.function;
  return std::ranges::any_of(plans[index].edits, [&](const common::TextEdit& edit) {
    return edit.text.find(sign) != std::string::npos;
  });
}

}  // namespace coalesce
