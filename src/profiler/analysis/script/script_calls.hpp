#pragma once

#include "analysis/results/script_call.hpp"

namespace coalesce {

// The frame to show: the user's own, else a package's, else none.
const PythonFrame* shown_frame(const Launch& launch);

// None unless Python or PyTorch made the launch.
std::optional<ScriptCall> script_call_of(const Recording& recording, const Kernel& kernel,
                                         const Launch& launch);

}  // namespace coalesce
