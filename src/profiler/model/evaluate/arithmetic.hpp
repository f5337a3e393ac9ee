#pragma once

#include "model/evaluate/lane_arithmetic.hpp"

namespace coalesce::model {

// The result of an instruction that works lane by lane, keeping whatever can be known when its inputs are
// not exact. Sets `passed_guard` if it took a bounds guard as passed.
Value evaluate(const ptx::Instruction& instruction, const Inputs& inputs, LaneMask active,
               bool& passed_guard);

// For a function of `count` inputs that the model cannot compute: uniform if they all are.
Value opaque_result(const Inputs& inputs, std::size_t count, LaneMask active);

}  // namespace coalesce::model
