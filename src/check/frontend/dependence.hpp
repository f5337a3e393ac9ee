#pragma once

#include "check/frontend/conditionals.hpp"
#include "check/frontend/program.hpp"

namespace check {

// Works out which conditionals can reach the types that the rules care about, so that other views are parsed
// only when they can differ. It follows names in the source text, and so errs towards parsing more.
void trace_questions(const Program& program, const Conditionals& conditionals, ViewFacts& facts);

}  // namespace check
