#include "analysis/results/diff.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <utility>

#include "analysis/results/figures.hpp"
#include "analysis/results/times.hpp"
#include "recording/demangle.hpp"
#include "recording/kernel_filter.hpp"

namespace coalesce {
namespace {

constexpr double least_change = 0.05;  // in points of efficiency
constexpr double notable_difference = 0.05;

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

bool spaces_changed(const KernelResult& before, const KernelResult& after) {
  const auto differ = [](const std::optional<double>& a, const std::optional<double>& b) {
    return a && b && std::abs(*a - *b) > notable_difference * *a;
  };
  return differ(before.shared.over_ideal, after.shared.over_ideal) ||
         differ(before.local.bytes_per_thread, after.local.bytes_per_thread);
}

// Earlier recordings say that there was a filter, but not which.
std::function<bool(const KernelResult&)> left_out_of(const RunResult& run) {
  const auto note = std::ranges::find(run.recorded_notes, NoteKind::none_selected, &Note::kind);
  const bool is_filtered = note != run.recorded_notes.end();
  const auto filter =
      is_filtered && !note->text.empty() ? std::make_shared<KernelFilter>(note->text) : nullptr;
  return
      [=](const KernelResult& kernel) { return is_filtered && !(filter && filter->matches(kernel.symbol)); };
}

void mark_regression(KernelPair& pair) {
  constexpr double timing_noise_seconds = 2e-6, tolerated_waste = 0.01;
  const KernelResult &before = *pair.before, &after = *pair.after;
  pair.is_slower =
      before.seconds && after.seconds &&
      *after.seconds - *before.seconds > std::max(notable_difference * *before.seconds, timing_noise_seconds);
  pair.wastes_more = before.waste_share && after.waste_share &&
                     after.waste_share->least > before.waste_share->least + tolerated_waste &&
                     after.waste_share->most > before.waste_share->most + tolerated_waste;
}

// A kernel that is new or gone counts too, since one kernel may have replaced two.
void add_total(RunDiff& diff) {
  const auto lacks_time = [](const KernelResult* kernel) { return kernel != nullptr && !kernel->seconds; };
  for (const KernelPair& pair : diff.pairs) {
    if (pair.is_left_out) continue;
    if (lacks_time(pair.before) || lacks_time(pair.after)) {
      ++diff.untimed;
      continue;
    }
    if (pair.before != nullptr) diff.seconds_before += total_seconds(*pair.before);
    if (pair.after != nullptr) diff.seconds_after += total_seconds(*pair.after);
  }
  if (diff.seconds_before == 0 || diff.seconds_after == 0) diff.seconds_before = diff.seconds_after = 0;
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

  const auto was_left_out = left_out_of(before), is_left_out = left_out_of(after);
  for (KernelPair& pair : diff.pairs) {
    const bool in_both = pair.before != nullptr && pair.after != nullptr;
    if (in_both) mark_regression(pair);
    if (!in_both)
      pair.is_left_out = pair.before != nullptr ? is_left_out(*pair.before) : was_left_out(*pair.after);
    if (in_both && pair.before->seconds && pair.after->seconds)
      pair.speed_up = *pair.before->seconds / *pair.after->seconds;
    pair.efficiency_changed =
        !in_both || spaces_changed(*pair.before, *pair.after) ||
        std::ranges::any_of(all_kinds, [&](AccessKind kind) {
          return std::abs(pair.before->global[kind].efficiency.value_or(-1) -
                          pair.after->global[kind].efficiency.value_or(-1)) >= least_change;
        });
  }
  add_total(diff);
  if (!before.devices.empty() && !after.devices.empty() && before.devices != after.devices)
    diff.warnings.push_back(remark(RemarkKind::different_gpus));
  if (before.partial || after.partial) diff.warnings.push_back(remark(RemarkKind::partial_run));
  if (!before.failures.empty() || !after.failures.empty())
    diff.warnings.push_back(remark(RemarkKind::failed_launches));
  return diff;
}

}  // namespace coalesce
