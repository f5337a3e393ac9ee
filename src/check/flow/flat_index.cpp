#include "check/flow/flat_index.hpp"

namespace check {

using namespace clang;

FlatIndex::FlatIndex(Evaluator& values, const Formula& number, const std::vector<ExpressionIn>& starts)
    : values_(values), number_(number) {
  find_digits();
  for (const ExpressionIn& start : digits.size() > 1 ? ArrayRef(starts) : ArrayRef<ExpressionIn>())
    climb(start);
}

Formula FlatIndex::above(const Formula& divisor) const { return quotient_of(number_, divisor); }

// The number is not negative, so whole multiples of a divisor can be taken out of a quotient. Then every
// quotient is one of the number itself.
Formula FlatIndex::normalised(const Formula& formula) const {
  return formula.replaced([&](const Atom& atom) -> std::optional<Formula> {
    if (atom.name != "/") return std::nullopt;
    const Formula &divisor = atom.operands->back(), dividend = normalised(atom.operands->front());
    Formula rest = dividend, whole;
    for (const auto& [factors, times] : dividend.terms()) {
      Formula term = times;
      for (const Atom& factor : factors) term = term * factor;
      const auto multiple = term.divided_by(divisor);
      if (times > 0 || !multiple || !term.holds([](const Atom& each) { return each.name == "/"; })) continue;
      whole = whole + *multiple;
      rest = rest - term;
    }
    const Atom* inner = rest.atom();
    const bool is_of_number =
        rest == number_ || (inner != nullptr && inner->name == "/" && inner->operands->front() == number_);
    return is_of_number ? quotient_of(rest, divisor) + whole : quotient_of(dividend, divisor);
  });
}

void FlatIndex::find_digits() {
  std::vector<Formula> divisors;
  for_each_executed(values_, values_.top().function.getBody(), values_.top(),
                    [&](const Stmt& part, const CallFrame& frame) {
                      const auto* number = dyn_cast<Expr>(&part);
                      if (number == nullptr || !number->getType()->isIntegerType() ||
                          !isa<DeclRefExpr, BinaryOperator>(number))
                        return;
                      normalised(values_.value(*number, frame)).holds([&](const Atom& atom) {
                        if (atom.name == "/" && atom.operands->front() == number_ &&
                            !llvm::is_contained(divisors, atom.operands->back()))
                          divisors.push_back(atom.operands->back());
                        return false;
                      });
                    });
  digits.push_back({1});
  while (!divisors.empty()) {
    const auto lowest = llvm::find_if(divisors, [&](const Formula& each) {
      return llvm::all_of(divisors, [&](const Formula& other) { return other.divided_by(each).has_value(); });
    });
    const auto is_uncertain = [&](const Atom& atom) {
      return values_.source_of(atom) != nullptr && values_.source_of(atom)->since != nullptr;
    };
    if (lowest == divisors.end() || holds_coordinates(*lowest) || lowest->holds(is_uncertain))
      return digits.clear();
    digits.back().extent = lowest->divided_by(digits.back().divisor);
    digits.push_back({*lowest});
    divisors.erase(lowest);
  }
}

std::optional<std::int64_t> FlatIndex::step_of(const Formula& address, std::size_t digit) const {
  // The number is `divisor` greater, and so is each quotient by a lower divisor.
  const Formula& divisor = digits.at(digit).divisor;
  const Atom thread = coordinate_atom(Coordinate::thread_index, 0);
  const Atom& moved = number_.atom() != nullptr ? *number_.atom() : thread;
  const Formula before = normalised(address);
  const Formula after = before.replaced([&](const Atom& atom) -> std::optional<Formula> {
    if (atom == moved) return divisor + atom;
    if (atom.name != "/" || atom.operands->front() != number_) return std::nullopt;
    return divisor.divided_by(atom.operands->back()).value_or(0) + atom;
  });
  const std::int64_t step = (after - before).constant().value_or(0);
  return step != 0 ? std::optional(std::abs(step)) : std::nullopt;
}

void FlatIndex::follow(const VarDecl& variable, const CallFrame& frame) {
  for (const DeclRefExpr* mention : mentions_of(variable, frame.function.getBody())) {
    if (use_of(*mention, frame.parents) != ObjectUse::written) climb({mention, &frame});
  }
}

void FlatIndex::climb(const ExpressionIn& at) {
  const auto& [expression, frame] = at;
  if (!climbed_.emplace(expression, frame).second) return;
  const Stmt* parent = frame->parents.getParent(expression);
  const auto* operation = dyn_cast_or_null<BinaryOperator>(parent);
  const bool assigns = operation != nullptr && operation->isAssignmentOp();
  const Formula formula = normalised(values_.value(*expression, *frame));
  for (Digit& digit : digits) {
    const Formula higher = digit.extent ? *digit.extent * above(digit.divisor * *digit.extent) : 0;
    // The highest digit may be on its way to a lower one, as in `i - i / n * n`.
    const bool is_on_its_way = !digit.extent && operation != nullptr && operation->getOpcode() == BO_Rem;
    if (formula == above(digit.divisor) - higher && !is_on_its_way &&
        (!assigns || operation->getLHS() != expression))
      return digit.places.push_back(at);
  }
  if (operation != nullptr && operation->isRelationalOp()) {
    for (const bool holds : {true, false}) {
      const auto limit = limit_from(values_, *operation, *frame, holds);
      if (limit && formula == number_ && !holds_coordinates(number_ - limit->negative) &&
          (number_.atom() == nullptr || !(number_ - limit->negative).holds(*number_.atom())))
        return tested_against.push_back(number_ - limit->negative);
    }
  }
  const auto* outer = dyn_cast_or_null<Expr>(parent);
  if (outer != nullptr && outer->getType()->isIntegerType() &&
      (isa<ParenExpr, CastExpr>(outer) ||
       (operation != nullptr &&
        (operation->isAdditiveOp() || operation->isMultiplicativeOp() || operation->isShiftOp()))))
    return climb({outer, frame});
  const VarDecl* variable = assigns ? variable_named_by(operation->getLHS()) : nullptr;
  if (const auto* declarations = dyn_cast_or_null<DeclStmt>(parent)) {
    for (const Decl* each : declarations->decls()) {
      if (isa<VarDecl>(each) && cast<VarDecl>(each)->getInit() == expression) variable = cast<VarDecl>(each);
    }
  }
  if (variable != nullptr && is_private(*variable, frame->function, frame->parents) &&
      isa_and_nonnull<CompoundStmt>(frame->parents.getParent(parent))) {
    const bool is_the_number = formula == number_ && (!assigns || operation->getOpcode() == BO_Assign);
    if (!is_the_number && !llvm::is_contained(helpers, std::pair(parent, frame)))
      helpers.emplace_back(parent, frame);
    return follow(*variable, *frame);
  }
  if (const auto copies = formula == number_ ? copies_of(values_, at) : std::nullopt) {
    for (const ExpressionIn& copy : *copies) climb(copy);
  } else if (obstacle.empty()) {
    obstacle = values_.program.place_name(expression->getExprLoc()) +
               " uses the thread's number for more than its row and column";
  }
}

}  // namespace check
