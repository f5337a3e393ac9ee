#include "check/rules/arch_feature.hpp"

namespace check {
namespace {

struct DroppedTargets {
  std::map<std::pair<unsigned, Architecture>, Finding> by_toolkit;
};

bool has_dropped(unsigned toolkit, unsigned target) {
  if (toolkit >= 13000) return target < 75 || target == 101;
  return target < (toolkit >= 12000   ? 50
                   : toolkit >= 11000 ? 35
                   : toolkit >= 9000  ? 30
                   : toolkit >= 7000  ? 20
                                      : 0);
}

}  // namespace

void note_dropped_targets(UnitViews& views) {
  const Unit& unit = views.unit;
  const unsigned toolkit = unit.cuda_version != 0 ? unit.cuda_version : views.toolchain.cuda.version;
  // Otherwise the toolkit is only the one whose headers were read, and another may build the file.
  const bool builds_it =
      unit.cuda_version != 0 || (!unit.msvc && (unit.run_by_nvcc || views.toolchain.cuda_was_named));
  for (const Architecture target : unit.targets) {
    if (!has_dropped(toolkit, target.number) || unit.built_by_clang) continue;
    views.for_other_files.of<DroppedTargets>().by_toolkit[{toolkit, target}] = {
        builds_it ? Severity::error : Severity::note,
        {unit.file, 1, 1},
        fmt::format("this file is built for {}, which CUDA {}.{} has dropped; raise the target, or build "
                    "with an older toolkit",
                    target.name(), toolkit / 1000, toolkit % 1000 / 10)};
  }
}

Findings find_dropped_targets(const std::vector<RuleData>& files) {
  DroppedTargets all;
  for (const RuleData& file : files) {
    for (const auto& [key, finding] : file.of<DroppedTargets>().by_toolkit) {
      Finding& kept = all.by_toolkit.try_emplace(key, finding).first->second;
      if (finding.severity > kept.severity) kept = finding;
    }
  }
  const auto findings = llvm::make_second_range(all.by_toolkit);
  return {findings.begin(), findings.end()};
}

}  // namespace check
