#include "analysis/shared_data.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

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
    for (std::size_t f = 0; f < kernels[k].findings.size(); ++f) {
      Finding& finding = kernels[k].findings[f];
      const DataUse& changed = found[k].changed[f];
      const bool aligns = finding.cause == Cause::under_aligned;
      if ((!aligns && finding.cause != Cause::partial_struct) ||
          (changed.types.empty() && changed.allocations.empty()))
        continue;
      const auto& others = users[changed.types.empty() ? std::to_string(*changed.allocations.begin())
                                                       : *changed.types.begin()];
      std::map<std::string, std::vector<std::string>> by_effect;
      std::size_t named = 0;
      for (auto other = others.begin(); other != others.end() && named < most_named; ++other) {
        if (*other == k) continue;
        ++named;
        const bool helped = std::ranges::any_of(kernels[*other].findings, [&](const Finding& theirs) {
          return (theirs.cause == finding.cause || (!aligns && theirs.element_bytes > 0)) &&
                 theirs.element_bytes == finding.element_bytes;
        });
        by_effect[!aligns  ? (helped ? "must change too, and waste less" : "must change too")
                  : helped ? "also fixes"
                           : "also use it"]
            .push_back(kernels[*other].label);
      }
      for (const auto& [effect, labels] : by_effect)
        finding.fix.price.push_back(fmt::format("{}: {}", effect, fmt::join(labels, ", ")));
      if (others.size() > named + 1)
        finding.fix.price.push_back(fmt::format("{} more kernels use it", others.size() - named - 1));
    }
  }
}

}  // namespace coalesce
