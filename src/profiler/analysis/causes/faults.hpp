#pragma once

#include "analysis/causes/diagnosis.hpp"

namespace coalesce {

// What one edit would mend in one launch.
struct Fault {
  const Evidence* launch = nullptr;
  std::vector<Diagnosis> diagnoses;  // the most wasteful first
  double waste = 0;                  // in sectors, of the counted warps
  // In place of diagnoses, a cause that looks at the whole launch gives its finding, complete with advice.
  std::optional<Finding> finding;

  const Diagnosis& lead() const { return diagnoses.front(); }
};

// Also sets the launch's `unexplained_share`.
void add_faults(Evidence& launch, std::vector<Fault>& faults);

// The best of the edits that suit what limits the launch.
std::optional<Fault> fault_at_limit(const Evidence& launch);

}  // namespace coalesce
