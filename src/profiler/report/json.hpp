#pragma once

#include <string>

#include "analysis/gate.hpp"

namespace coalesce {

// The results, followed by the recording that they came from.
std::string to_json(const RunResult& run, const Recording& recording, const Gates& gates = {});

std::string to_json(const RunDiff& diff, const Gates& gates = {});

}  // namespace coalesce
