#pragma once

#include "analysis/causes/faults.hpp"

namespace coalesce {

// The faults that one edit serves. The one that wastes most over the run comes first.
using Subject = std::vector<const Fault*>;

// Of the faults that have diagnoses. Those that change a kernel's threads come first, since they change all
// of its accesses.
std::vector<Subject> find_subjects(const std::vector<Fault>& faults);

// Of the faults that have findings, in the order of their kinds of fix.
std::vector<Subject> join_findings(const std::vector<Fault>& faults);

// The same for two groups if they are known to be on the same array, in whichever kernels.
std::string array_of(const Evidence& launch, const AccessGroup& group);

std::set<std::string> arrays_of(const Subject& subject);

// Any other launch that an edit reaches merely shares the data.
bool has_fault_in(const Subject& subject, const Evidence& launch);

}  // namespace coalesce
