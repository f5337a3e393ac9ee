#pragma once

#include <algorithm>
#include <map>
#include <set>

#include "analysis/results/comparison.hpp"
#include "analysis/results/results.hpp"

namespace coalesce {

using Labels = std::set<std::string>;  // of kernels

inline bool have_one_in_common(const Labels& first, const Labels& second) {
  return std::ranges::any_of(first, [&](const std::string& label) { return second.contains(label); });
}

struct BeforeAndAfter {
  double before = 0;
  double after = 0;
};

// Seconds over the whole run. Under the model: sectors and wavefronts, with one launch of each kernel.
struct CostChange : BeforeAndAfter {
  double noise = 0;  // a smaller difference means nothing

  bool fell() const { return before - after > noise; }
  bool rose() const { return after - before > noise; }
};

// What the checker could not make of an edit.
struct PartsLeftOut {
  std::string why_not_whole;                // so an alignment goes without its aligned::load and store
  std::vector<std::string> still_by_value;  // a sentence for each function that C2719 would hit
  bool lacks_headers = false;
};

// What the analysis expects of an edit in one kernel.
struct KernelForecast {
  std::vector<EfficiencyChange> changes;
  double wavefronts_saved = 0;  // as a share of the kernel's
  std::optional<double> speed_up;
};

using Forecasts = std::map<std::string, KernelForecast>;  // by label

// One fix, over all the kernels that call for it, and what came of making it.
struct Attempt {
  enum class Verdict {
    pending,
    kept,
    assumed,      // it would pay, but only --assume makes it
    unconfirmed,  // it is not both proved and bit-exact, and its results could not be compared
    no_faster,
    slower,
    untimed,
    results_differ,
    build_failed,
    not_rebuilt,
    refused,
    too_small,   // its kernels take less of the run than could be measured
    superseded,  // by a faster edit to the same code
    by_hand,     // no rewriter makes this kind
  };

  enum class Standing {
    advised,  // by the profile's own report
    offered,  // there, as a second choice or a minor edit
    guessed,
  };

  bool needs_comparison() const { return reorders_arithmetic || !assumptions.empty(); }
  bool has_failed() const { return verdict >= Verdict::untimed && verdict <= Verdict::not_rebuilt; }

  Labels reach() const {
    Labels labels = kernels;
    labels.insert(bystanders.begin(), bystanders.end());
    return labels;
  }

  Advice advice;
  Labels kernels;     // that call for it
  Labels bystanders;  // others that it changes too
  Standing standing = Standing::advised;
  std::size_t round = 0;  // how many rounds of edits were kept before it
  Forecasts forecasts;
  std::optional<double> predicted_efficiency;
  std::optional<double> predicted_speed_up;

  Verdict verdict = Verdict::pending;
  std::string reason;                      // from the checker, the compiler or the program
  VerifiedBy evidence = VerifiedBy::none;  // that it leaves the results as they were, if it is kept
  PartsLeftOut left_out;
  std::vector<std::string> assumptions;
  bool reorders_arithmetic = false;
  std::optional<KernelResult> unknown_kernel;  // whose cost is missing, if it is untimed

  std::optional<BeforeAndAfter> efficiency;       // of its kernels
  std::optional<CostChange> cost;                 // of its reach
  std::optional<BeforeAndAfter> run_cost;         // where it was tried alone
  std::optional<BeforeAndAfter> program_seconds;  // if the host loses more than the kernels gain
  double run_noise = 0;
  std::string slowed_kernel;  // the one that lost most
  BeforeAndAfter slowed_cost;
};

enum class BuildTool { other, make, cmake };

// What `coalesce-report fix` did.
struct FixOutcome {
  std::vector<Attempt> attempts;
  bool is_predicted = false;
  std::optional<CostChange> total;  // with all kept edits; none if no run was timed
  std::size_t untimed_kernels = 0;
  std::set<std::size_t> runs;  // how often the builds were timed
  std::size_t builds = 0;
  Comparison comparison;  // of the build with all kept edits
  std::string headers;    // the folder that holds aligned/, if the patch needs it and the build lacks it
  BuildTool build_tool = BuildTool::other;
  std::string patch;
  std::string patch_root;  // empty for the current folder
  bool is_applied = false;
  std::vector<std::string>
      left_edited;  // files that the user changed while they held a killed run's trial edit
};

}  // namespace coalesce
