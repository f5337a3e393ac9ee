#pragma once

#include <string>

#include "analysis/gate.hpp"

namespace coalesce {

// One page that needs no other file. The recording supplies the source text.
std::string to_html(const RunResult& run, const Recording& recording, const Gates& gates);
std::string to_html(const RunDiff& diff, const Recording& later, const Gates& gates);

}  // namespace coalesce
