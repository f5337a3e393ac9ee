#pragma once

#include "targets/verdict.hpp"

namespace coalesce {

// Libraries such as cuBLAS have modules that they launch on some GPUs only. No file says which, so this is a
// guess from the shape of the build: it moves the verdicts of such modules out of `verdicts`.
std::vector<UnitVerdict> take_modules_for_other_gpus(std::vector<UnitVerdict>& verdicts, unsigned capability);

}  // namespace coalesce
