#pragma once

#include "analysis/gate/gate.hpp"

namespace coalesce {

std::vector<std::string> cause_names();

// Fails a kernel that has a finding of one of the causes, and passes only one that could have shown them all.
Judgement against_causes(const KernelResult& kernel, const std::vector<std::string>& names);

}  // namespace coalesce
