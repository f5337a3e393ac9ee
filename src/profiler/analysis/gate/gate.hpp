#pragma once

#include "analysis/gate/suppressions.hpp"
#include "analysis/results/diff.hpp"

namespace coalesce {

constexpr double usual_least_coverage = 50;

struct GateRules {
  std::optional<double> fail_below;  // percent
  bool fail_on_regression = false;
  std::vector<Suppression> suppressions;
  std::vector<std::string> fail_on;              // names of causes
  double least_coverage = usual_least_coverage;  // percent of the time
};

enum class Ruling { passed, failed, suppressed, undecided, not_judged };

const char* name_of(Ruling ruling);

// What a gate made of one kernel.
struct Judgement {
  const KernelResult* kernel = nullptr;
  Ruling ruling = Ruling::passed;
  Remark why;
  std::string reason;  // of its suppression
};

// Points into the results, which must outlive it.
struct Gate {
  Remark rule;
  bool is_predicted = false;
  std::vector<Judgement> judgements;      // one for each kernel
  std::optional<double> judged_launches;  // their share, from 0 to 1
  std::optional<double> judged_time;      // likewise
  std::vector<Remark> faults;             // of the run as a whole; each fails the gate
  std::vector<std::string> unused_suppressions;

  std::size_t count(Ruling ruling) const;
  std::size_t judged() const { return judgements.size() - count(Ruling::not_judged); }
  bool passed() const { return faults.empty() && count(Ruling::failed) == 0; }
};

using Gates = std::vector<Gate>;

// One gate for each rule that is set. In a diff, `fail_below` and `fail_on` judge the later run.
Gates judge(const RunResult& run, const GateRules& rules);
Gates judge(const RunDiff& diff, const GateRules& rules);

}  // namespace coalesce
