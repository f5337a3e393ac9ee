#pragma once

#include "check/ast/program.hpp"
#include "check/rules/rule.hpp"

namespace check {

// The host pass has no __CUDA_ARCH__, so a test of its value takes the branch for the oldest GPUs there.
void read_host_pass_branches(const Program& program, ViewFacts& facts);
Findings find_host_pass_faults(UnitViews& views);

void note_dropped_targets(UnitViews& views);
// One finding for each target, however many files are built for it.
Findings find_dropped_targets(const std::vector<RuleData>& files);

}  // namespace check
