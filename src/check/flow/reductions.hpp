// Statements that fold a value into a total, in a way that the order does not matter to.
#pragma once

#include "check/flow/evaluator.hpp"

namespace check {

struct Fold {
  enum class Kind : std::uint8_t { sum, product, least, greatest, all_bits, any_bits, odd_bits };
  Kind kind;
  std::vector<const clang::Expr*> totals;  // each mention of the total; the first is the one that is written
  // In `if (x > best) { best = x; where = i; }`.
  const clang::BinaryOperator* notes_place = nullptr;
  bool is_flag = false;  // in `found = true;` or `found = 1;`
};

// None unless the statement is one.
std::optional<Fold> as_fold(const Program& program, const clang::Stmt& statement);

// `total = total + more`, through a function that adds to each field of a struct of floating-point numbers.
struct FieldSums {
  const clang::Expr* total;
  const CallFrame* callee;
  std::vector<const clang::Expr*> terms;  // where the callee reads each field of the total
};
std::optional<FieldSums> as_field_sums(Evaluator& values, const clang::Expr& statement,
                                       const CallFrame& frame);

}  // namespace check
