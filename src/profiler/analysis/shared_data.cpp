#include "analysis/shared_data.hpp"

#include <algorithm>
#include <map>

namespace coalesce {

void add_shared_data(std::vector<KernelResult>& kernels, const std::vector<KernelFindings>& found) {
  constexpr std::size_t most_named = 4;
  std::map<std::string, std::vector<std::size_t>> users;
  for (std::size_t k = 0; k < kernels.size(); ++k) {
    for (const std::string& type : found[k].used.types) users[type].push_back(k);
    for (const std::uint64_t allocation : found[k].used.allocations)
      users[std::to_string(allocation)].push_back(k);
  }
  for (std::size_t k = 0; k < kernels.size(); ++k) {
    for (Finding& finding : kernels[k].findings) {
      const bool aligns = finding.advice.fix.kind == FixKind::align;
      if ((!aligns && finding.cause != "partial-struct") || (!finding.type && !finding.allocation)) continue;
      const auto& others =
          users[finding.type ? finding.type->name : std::to_string(finding.allocation->base)];
      std::map<RemarkKind, std::vector<std::string>> by_effect;
      std::size_t named = 0;
      for (auto other = others.begin(); other != others.end() && named < most_named; ++other) {
        if (*other == k) continue;
        ++named;
        const bool helped = std::ranges::any_of(kernels[*other].findings, [&](const Finding& theirs) {
          return (theirs.cause == finding.cause || (!aligns && theirs.element_bytes > 0)) &&
                 theirs.element_bytes == finding.element_bytes;
        });
        by_effect[!aligns  ? (helped ? RemarkKind::must_change_and_gain : RemarkKind::must_change)
                  : helped ? RemarkKind::also_fixes
                           : RemarkKind::also_use_it]
            .push_back(kernels[*other].label);
      }
      for (const auto& [effect, labels] : by_effect) finding.advice.price.push_back(remark(effect, labels));
      if (others.size() > named + 1)
        finding.advice.price.push_back(remark(RemarkKind::more_users, others.size() - named - 1));
    }
  }
}

}  // namespace coalesce
