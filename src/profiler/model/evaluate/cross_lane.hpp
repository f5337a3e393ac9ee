#pragma once

#include "model/evaluate/lane_arithmetic.hpp"

namespace coalesce::model {

struct ValueAndPredicate {
  Value value;
  Value predicate;
};

ValueAndPredicate shuffle(const ptx::Instruction& instruction, const Inputs& inputs, LaneMask active);
ValueAndPredicate match(const ptx::Instruction& instruction, const Inputs& inputs, LaneMask active);
Value reduce(const Inputs& inputs, LaneMask active);

Value vote(const ptx::Instruction& instruction, const Inputs& inputs, LaneMask active, bool& passed_guard);

}  // namespace coalesce::model
