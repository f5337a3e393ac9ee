#pragma once

#include "model/evaluate/lane_arithmetic.hpp"

namespace coalesce::model {

struct Shuffled {
  Value value;
  Value in_range;
};

Shuffled shuffle(const ptx::Instruction& instruction, const Inputs& inputs, LaneMask active);

Value vote(const ptx::Instruction& instruction, const Inputs& inputs, LaneMask active, bool& passed_guard);

}  // namespace coalesce::model
