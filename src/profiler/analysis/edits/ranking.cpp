#include "analysis/edits/ranking.hpp"

#include <algorithm>
#include <set>

#include "analysis/access/behaviour.hpp"

namespace coalesce {
namespace {

// Of two edits that give a kernel other threads, only one can be made.
void fold_rivals(RunResult& run) {
  std::set<std::size_t> rearranged;
  for (Edit& edit : run.edits) {
    const Behaviour fix = behaviour_of(run[edit.findings.front()].advice.fix);
    if (edit.worth != Edit::Worth::advised ||
        (fix.reach != Reach::threads && !fix.block_threads && !fix.joins_threads))
      continue;
    bool is_first = false;
    for (const FindingIndex& index : edit.findings) is_first |= rearranged.insert(index.kernel).second;
    edit.is_rival = !is_first;
    if (edit.is_rival) edit.worth = Edit::Worth::minor;
  }
}

// Constant sizes take arrays out of local memory without the comparisons that would have made that harmful.
void fold_overtaken_warnings(RunResult& run) {
  std::set<std::size_t> unrolled;
  for (Edit& edit : run.edits) {
    const FindingIndex& lead = edit.findings.front();
    const Fix& fix = run[lead].advice.fix;
    if (std::holds_alternative<common::ConstantSizes>(fix)) unrolled.insert(lead.kernel);
    if (!std::holds_alternative<common::ConstantIndex>(fix) || !unrolled.contains(lead.kernel)) continue;
    edit.worth = Edit::Worth::minor;
    edit.is_rival = true;
  }
}

// Edits that save a few percent add up beside others. By themselves they are lost in the noise of a run.
void fold_if_all_are_slight(RunResult& run) {
  constexpr double least_leading_share = 0.05, least_joint_share = 0.1;
  double best = 0, all = 0;
  for (const Edit& edit : run.edits) {
    if (edit.worth != Edit::Worth::advised) continue;
    best = std::max(best, edit.most_saved);
    all += edit.most_saved;
  }
  if (best >= least_leading_share || all >= least_joint_share) return;
  for (Edit& edit : run.edits) {
    if (edit.worth == Edit::Worth::advised) edit.worth = Edit::Worth::minor;
  }
}

void sort_by_value(RunResult& run) {
  std::ranges::stable_sort(run.edits, std::greater(), [](const Edit& edit) {
    return std::tuple(edit.worth, edit.value, edit.sector_share);
  });
}

}  // namespace

double weight_of(const Advice& advice) {
  constexpr double of_best_case = 0.5, of_new_layout = 0.9, of_edit_by_hand = 0.9, of_new_launch = 1.15;
  constexpr double of_rougher_results = 0.6;
  const Behaviour behaviour = behaviour_of(advice.fix);
  const bool is_mechanical = common::as_mechanical(advice.fix).has_value();
  return (behaviour.is_best_case && !is_mechanical ? of_best_case : 1) *
         (std::holds_alternative<common::CheaperMath>(advice.fix) ? of_rougher_results : 1) *
         (behaviour.moves_data ? of_new_layout : 1) * (is_mechanical ? 1 : of_edit_by_hand) *
         (advice.places.launch && !behaviour.shares_loop && !behaviour.joins_threads ? of_new_launch : 1);
}

void rank_edits(RunResult& run) {
  sort_by_value(run);
  fold_rivals(run);
  fold_overtaken_warnings(run);
  fold_if_all_are_slight(run);
  sort_by_value(run);
}

}  // namespace coalesce
