// A thread's number that `/` and `%` take apart into a row, a column and so on.
#pragma once

#include "check/flow/thread_coordinates.hpp"

namespace check {

class FlatIndex {
 public:
  // One of the parts: `number / divisor % extent`.
  struct Digit {
    Formula divisor;
    std::optional<Formula> extent;  // none for the highest
    std::vector<ExpressionIn> places;
  };

  // `starts` are the expressions that have the number, and from which all others get it.
  FlatIndex(Evaluator& values, const Formula& number, const std::vector<ExpressionIn>& starts);

  // How much an address grows with a digit, if that is a constant other than zero.
  std::optional<std::int64_t> step_of(const Formula& address, std::size_t digit) const;

  std::vector<Digit> digits;  // from the lowest
  // The statements that only serve to compute digits.
  std::vector<std::pair<const clang::Stmt*, const CallFrame*>> helpers;
  std::vector<Formula> tested_against;  // the bounds that the whole number is compared with
  std::string obstacle;

 private:
  Formula normalised(const Formula& formula) const;
  Formula above(const Formula& divisor) const;
  void find_digits();
  void climb(const ExpressionIn& at);
  void follow(const clang::VarDecl& variable, const CallFrame& frame);

  Evaluator& values_;
  Formula number_;
  std::set<std::pair<const clang::Expr*, const CallFrame*>> climbed_;
};

}  // namespace check
