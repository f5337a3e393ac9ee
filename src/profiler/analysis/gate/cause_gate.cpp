#include "analysis/gate/cause_gate.hpp"

#include <algorithm>

#include "analysis/causes/causes.hpp"

namespace coalesce {
namespace {

bool is_met(Needs needs, const KernelResult& kernel) {
  const bool has_addresses = kernel.waste_share && (kernel.engine != Engine::counters ||
                                                    kernel.waste_share->most <= negligible_waste);
  switch (needs) {
    case Needs::addresses: break;
    case Needs::shared: return kernel.shared.over_ideal.has_value();
    case Needs::local: return kernel.local.bytes_per_thread.has_value();
    case Needs::times: return has_addresses && kernel.engine != Engine::counters && kernel.seconds;
    case Needs::types: return has_addresses && kernel.has_types;
  }
  return has_addresses;
}

}  // namespace

std::vector<std::string> cause_names() {
  std::vector<std::string> names;
  names.reserve(causes.size());
  for (const Cause& cause : causes) names.emplace_back(cause.name);
  return names;
}

Judgement against_causes(const KernelResult& kernel, const std::vector<std::string>& names) {
  if (kernel.debug_build) return {&kernel, Ruling::not_judged, remark(RemarkKind::is_debug_build)};
  std::vector<std::string> found, unchecked;
  std::size_t wanted = 0;
  for (const Cause& cause : causes) {
    if (std::ranges::count(names, cause.name) == 0) continue;
    ++wanted;
    if (std::ranges::count(kernel.findings, cause.name, &Finding::cause) > 0) found.emplace_back(cause.name);
    if (!is_met(cause.needs, kernel)) unchecked.emplace_back(cause.name);
  }
  if (!found.empty()) return {&kernel, Ruling::failed, remark(RemarkKind::has_findings, found)};
  if (unchecked.empty()) return {&kernel, Ruling::passed, remark(RemarkKind::has_no_finding)};
  return {&kernel, unchecked.size() < wanted ? Ruling::undecided : Ruling::not_judged,
          remark(RemarkKind::cannot_check, unchecked)};
}

}  // namespace coalesce
