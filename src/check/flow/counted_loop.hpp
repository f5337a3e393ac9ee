// A `for` or `while` loop whose iterations are known when it starts, so that a lane can begin at any of them.
#pragma once

#include "check/flow/placed_accesses.hpp"

namespace check {

class CountedLoop {
 public:
  // A variable that takes one constant step in each iteration, after its last use there.
  struct Stepper {
    const clang::VarDecl* variable;
    const clang::Expr* change;
    const clang::Expr* amount;  // null for one
    std::int64_t step;
    const clang::Expr* start;  // null unless the loop's first clause sets it
  };

  static bool may_be(const clang::Stmt& statement) {
    return llvm::isa<clang::ForStmt, clang::WhileStmt>(statement);
  }
  // It only takes the loop apart.
  CountedLoop(Evaluator& values, const clang::Stmt& statement, const CallFrame& in);

  // The counter's value in the body, if it counts up from zero or more.
  std::optional<Atom> natural_counter();
  // Most lanes would have nothing to do.
  bool is_short() const { return length_ && length_->constant().value_or(INT64_MAX) < 12 * step; }
  // How many bytes an address moves in one iteration, if that is a constant.
  std::optional<std::int64_t> step_of(const PlacedAccess& access) const;

  const clang::Stmt& loop;
  const CallFrame& frame;
  const clang::Stmt *first_clause = nullptr, *body = nullptr;
  const clang::Expr *test = nullptr, *last_clause = nullptr;
  std::vector<Stepper> steppers;  // the counter first
  std::int64_t step = 0;          // of the counter
  // What must take the place of the test's `!=`, since a lane may step over the end.
  const char* in_place_of_unequal = nullptr;
  std::vector<const clang::Stmt*> exits;  // that end it early
  std::string obstacle;

 protected:
  void read_header(bool may_break);
  bool steps(const clang::VarDecl* variable) const;
  // With the counter in place of the other steppers.
  Formula in_counts(const Formula& formula) const;
  bool is_steady(const Formula& formula) const { return !values_.varies_in(formula, loop, frame); }
  void refuse(clang::SourceLocation place, const std::string& reason);

  Evaluator& values_;
  std::optional<Formula> stride_;  // a step that counts as one, since other threads take those between
  Atom count_{""};                 // the counter's value
  Formula first_;
  std::optional<Formula> length_;  // at least the number of values that the counter takes

 private:
  void find_steppers();
  void add_stepper(const clang::Stmt& statement);
  bool read_steppers();
  void read_test(const clang::Expr& part, bool holds);
  std::optional<Formula> negative_until_equal();
  const clang::Stmt* read_leading_break();

  std::map<Atom, Formula> in_counts_;
};

}  // namespace check
