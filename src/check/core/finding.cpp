#include "check/core/finding.hpp"

#include <algorithm>
#include <array>
#include <tuple>

namespace check {

std::string_view name_of(Severity severity) {
  constexpr std::array<std::string_view, 3> names{"note", "warning", "error"};
  return names.at(static_cast<std::size_t>(severity));
}

void remove_repeats(std::vector<Finding>& findings) {
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return std::tie(a.where, a.rule, b.severity) < std::tie(b.where, b.rule, a.severity);
  });
  const auto same = [](const Finding& a, const Finding& b) { return a.where == b.where && a.rule == b.rule; };
  findings.erase(std::unique(findings.begin(), findings.end(), same), findings.end());
}

}  // namespace check
