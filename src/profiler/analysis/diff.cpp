#include "analysis/diff.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <utility>

#include "recording/demangle.hpp"

namespace coalesce {
namespace {

using Key = std::function<std::string(const KernelResult&)>;

// Pairs the kernels that are still single and have the same key, in the order of their first launches.
void pair_by(const Key& key, std::vector<KernelPair>& pairs, std::vector<const KernelResult*>& unpaired) {
  std::map<std::string, std::deque<const KernelResult**>> candidates;
  for (const KernelResult*& kernel : unpaired) candidates[key(*kernel)].push_back(&kernel);
  std::vector<KernelPair*> single;
  for (KernelPair& pair : pairs) {
    if (pair.after == nullptr) single.push_back(&pair);
  }
  std::ranges::sort(single, {}, [](const KernelPair* pair) { return pair->before->first_seen; });
  for (KernelPair* pair : single) {
    auto& queue = candidates[key(*pair->before)];
    if (queue.empty()) continue;
    pair->after = std::exchange(*queue.front(), nullptr);
    queue.pop_front();
  }
  std::erase(unpaired, nullptr);
}

}  // namespace

RunDiff compare(const RunResult& before, const RunResult& after) {
  RunDiff diff{&before, &after};
  for (const KernelResult& kernel : before.kernels) diff.pairs.push_back({&kernel});
  std::vector<const KernelResult*> unpaired;
  unpaired.reserve(after.kernels.size());
  for (const KernelResult& kernel : after.kernels) unpaired.push_back(&kernel);
  std::ranges::sort(unpaired, {}, &KernelResult::first_seen);

  // From the surest match to the loosest: a fix may rename a parameter's type, or a template's argument.
  pair_by(&KernelResult::name, diff.pairs, unpaired);
  pair_by(
      [](const KernelResult& kernel) {
        return kernel.identity + split_signature(kernel.name).template_arguments;
      },
      diff.pairs, unpaired);
  pair_by(&KernelResult::identity, diff.pairs, unpaired);
  for (const KernelResult* kernel : unpaired) diff.pairs.push_back({nullptr, kernel});

  for (KernelPair& pair : diff.pairs) {
    if (pair.before != nullptr && pair.after != nullptr && pair.before->seconds && pair.after->seconds) {
      pair.speed_up = *pair.before->seconds / *pair.after->seconds;
    }
  }
  if (!before.devices.empty() && !after.devices.empty() && before.devices != after.devices) {
    diff.warnings.emplace_back("The runs were made on different GPUs, so their times do not compare.");
  }
  if (before.partial || after.partial)
    diff.warnings.emplace_back("A run is partial, so kernels may be missing from it.");
  if (!before.failures.empty() || !after.failures.empty())
    diff.warnings.emplace_back("A run had failed launches; `show` lists them.");
  // A -G baseline would otherwise pass for a speed-up.
  for (const std::string& warning : before.warnings) diff.warnings.push_back("Before: " + warning);
  for (const std::string& warning : after.warnings) diff.warnings.push_back("After: " + warning);
  return diff;
}

}  // namespace coalesce
