// Where some device code reads and writes, as formulas, through the functions that it calls.
#pragma once

#include "check/flow/evaluator.hpp"

namespace check {

struct PlacedAccess {
  const clang::Expr* object;  // an lvalue, or a pointer that a library is given
  const CallFrame* frame;
  Formula address;
  std::int64_t size;  // 0 if it may be anywhere in the array
  std::optional<Atom> base;
  const AtomSource* source;  // of the base
  bool reads = false, writes = false;
  const clang::CallExpr* atomic = nullptr;

  // To a variable of the thread's own.
  bool is_own() const { return source != nullptr && source->kind == AtomSource::Kind::own; }
};

using PlacedVisitor = llvm::function_ref<void(const clang::Stmt&, const CallFrame&)>;
// Each part of the code, and of the project's functions that it calls, in the order in which they run. It
// does not go into a call for which `is_left_out` holds.
void for_each_executed(Evaluator& values, const clang::Stmt* code, const CallFrame& frame,
                       PlacedVisitor visit, llvm::function_ref<bool(const CallFrame&)> is_left_out = {});

// The code must be such that `memory_uses_in` understands it. Printing counts as a write to anywhere.
std::vector<PlacedAccess> placed_accesses(Evaluator& values, const clang::Stmt* code, const CallFrame& frame,
                                          llvm::function_ref<bool(const CallFrame&)> is_left_out = {});

// A value that is below zero whenever some code runs, because of a test.
struct Limit {
  Formula negative;
  const clang::Expr* test;
  const CallFrame* frame;
  bool holds;
  std::vector<Formula> unsigned_sides;  // the test passes again where one of them wraps around
};
std::optional<Limit> limit_from(Evaluator& values, const clang::Expr& test, const CallFrame& frame,
                                bool holds);
std::vector<Limit> limits_at(Evaluator& values, const clang::Stmt* at, const CallFrame* frame);
// Those under which all of the accesses stand, other than any that every thread may make alike.
std::vector<Limit> limits_on(Evaluator& values, const std::vector<PlacedAccess>& accesses);

}  // namespace check
