#include "check/core/finding.hpp"

#include <algorithm>
#include <tuple>

namespace check {

std::string_view name_of(Rule rule) { return all_rules.at(static_cast<std::size_t>(rule)).name; }

std::string_view name_of(Severity severity) {
  constexpr std::array<std::string_view, 3> names{"note", "warning", "error"};
  return names.at(static_cast<std::size_t>(severity));
}

std::optional<Rule> rule_named(std::string_view name) {
  for (const RuleInfo& info : all_rules) {
    if (info.name == name) return info.rule;
  }
  return std::nullopt;
}

void remove_repeats(std::vector<Finding>& findings) {
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return std::tie(a.where, a.rule, b.severity) < std::tie(b.where, b.rule, a.severity);
  });
  const auto same = [](const Finding& a, const Finding& b) { return a.where == b.where && a.rule == b.rule; };
  findings.erase(std::unique(findings.begin(), findings.end(), same), findings.end());
}

}  // namespace check
