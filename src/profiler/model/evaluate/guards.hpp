#pragma once

#include <optional>

#include "model/evaluate/value.hpp"

namespace coalesce::model {

// Whether `a` is the smaller, if one of the two is a thread's index and the other a bound from an unknown
// argument: a bounds guard is taken as passed.
std::optional<bool> presume_less(const Value& a, const Value& b, LaneMask active);

// To unroll a loop, nvcc divides the bound minus the thread's index by the stride. If the instruction is such
// a step, gives its result with the whole warp making the same number of trips.
std::optional<Value> count_trips(const ptx::Instruction& instruction, const Value& a, const Value& b,
                                 LaneMask active);

// A predicate's lanes by outcome. Presumed lanes are undecided, and listed again in `presumed_true` if true.
struct Outcome {
  LaneMask taken = 0, not_taken = 0, undecided = 0;
  LaneMask presumed = 0, presumed_true = 0;
  bool is_one_choice = false;  // all lanes are undecided, but go the same way
};

Outcome outcome_of(const Value& predicate, LaneMask active);

Value negated(Value predicate);

// and, or or xor of predicates: one false side decides an `and`, whatever the other is.
Value combine_predicates(ptx::Opcode operation, const Value& a, const Value& b, LaneMask active);

}  // namespace coalesce::model
