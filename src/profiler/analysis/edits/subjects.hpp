#pragma once

#include <map>
#include <set>

#include "analysis/causes/findings.hpp"

namespace coalesce {

struct Case {
  const DiagnosedLaunch* launch = nullptr;
  const Suspect* suspect = nullptr;
};

// What one edit is about: a struct, some arrays, or a line. The case that wastes most over the run comes
// first.
struct Subject {
  std::vector<Case> cases;
  std::set<std::string> arrays;  // as array_of names them
};

// Those that change a kernel's threads come first, since they change all of its accesses.
std::vector<Subject> find_subjects(const std::vector<DiagnosedLaunch>& launches);

// The same for two groups if they are known to be on the same array, in whichever kernels.
std::string array_of(const DiagnosedLaunch& launch, const AccessGroup& group);

// Whether a fix moves the data, so that all code which uses those arrays must change.
bool moves_data(FixKind kind);

// From the sectors of a launch's counted warps to those of all the launches that it stands for.
double scale_to_run(const DiagnosedLaunch& launch);

}  // namespace coalesce
