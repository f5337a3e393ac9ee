#pragma once

#include <optional>

#include "model/evaluate/value.hpp"

namespace coalesce::model {

// Whether `a` is the smaller, if one of the two is a thread's index and the other a bound from an unknown
// argument: a bounds guard is taken as passed.
std::optional<bool> presume_less(const Value& a, const Value& b, LaneMask active);

// Whether this is a bound minus the thread's index, from which nvcc works out a loop's trip count.
bool is_work_remaining(const Value& value, LaneMask active);

// A predicate's lanes by outcome. Presumed lanes are undecided, and listed again in `presumed_true` if true.
struct Outcome {
  LaneMask taken = 0, not_taken = 0, undecided = 0;
  LaneMask presumed = 0, presumed_true = 0;
};

Outcome outcome_of(const Value& predicate, LaneMask active);

Value negated(Value predicate);

// and, or or xor of predicates: one false side decides an `and`, whatever the other is.
Value combine_predicates(ptx::Opcode operation, const Value& a, const Value& b, LaneMask active);

}  // namespace coalesce::model
