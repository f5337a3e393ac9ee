#include <algorithm>

#include "targets/verdict.hpp"

namespace coalesce {
namespace {

bool runs_on(std::span<const CodeImage> unit, unsigned capability) {
  return std::ranges::any_of(unit, [&](const CodeImage& image) {
    return image.kind == CodeKind::ptx ? ptx_compiles_for(image.architecture, capability)
                                       : machine_code_runs_on(image.architecture, capability);
  });
}

bool is_built_for_many_gpus(const UnitVerdict& verdict) {
  return verdict.fate == Fate::native &&
         std::ranges::count(verdict.unit, CodeKind::machine_code, &CodeImage::kind) >= 4;
}

// One that runs here but not where the missing one does: the two look like versions of one thing.
bool has_counterpart(const UnitVerdict& missing, const std::vector<UnitVerdict>& verdicts) {
  return std::ranges::any_of(verdicts, [&](const UnitVerdict& other) {
    return other.fate == Fate::native && std::ranges::none_of(missing.unit, [&](const CodeImage& image) {
             return runs_on(other.unit, image.architecture.number);
           });
  });
}

bool is_for_all_gpus_after(const UnitVerdict& missing, unsigned capability) {
  const auto is_newer = [&](const CodeImage& image) { return image.architecture.number > capability; };
  return std::ranges::all_of(missing.unit, is_newer) &&
         std::ranges::count(missing.unit, CodeKind::ptx, &CodeImage::kind) > 0;
}

}  // namespace

std::vector<UnitVerdict> take_modules_for_other_gpus(std::vector<UnitVerdict>& verdicts,
                                                     unsigned capability) {
  if (std::ranges::none_of(verdicts, is_built_for_many_gpus)) return {};
  const bool has_versions = std::ranges::any_of(verdicts, [&](const UnitVerdict& verdict) {
    return verdict.fate == Fate::no_code && has_counterpart(verdict, verdicts);
  });
  const auto is_for_others = [&](const UnitVerdict& verdict) {
    return verdict.fate == Fate::no_code && (has_versions || is_for_all_gpus_after(verdict, capability));
  };
  std::vector<UnitVerdict> taken;
  std::ranges::copy_if(verdicts, std::back_inserter(taken), is_for_others);
  std::erase_if(verdicts, is_for_others);
  return taken;
}

}  // namespace coalesce
