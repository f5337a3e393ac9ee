#include "check/flow/counted_loop.hpp"

namespace check {

using namespace clang;

namespace {

// The jumps that end the loop early. One in a loop or switch of its own does not.
void find_exits(const Stmt* statement, bool keeps_break, std::vector<const Stmt*>& exits) {
  if (statement == nullptr || isa<LambdaExpr>(statement)) return;
  if (isa<ReturnStmt, GotoStmt, LabelStmt>(statement) || (isa<BreakStmt>(statement) && !keeps_break))
    return exits.push_back(statement);
  keeps_break |= isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt, SwitchStmt>(statement);
  for (const Stmt* child : statement->children()) find_exits(child, keeps_break, exits);
}

}  // namespace

CountedLoop::CountedLoop(Evaluator& values, const Stmt& statement, const CallFrame& in)
    : loop(statement), frame(in), values_(values) {
  if (const auto* counted = dyn_cast<ForStmt>(&loop)) {
    std::tie(first_clause, test, last_clause, body) =
        std::tuple(counted->getInit(), counted->getCond(), counted->getInc(), counted->getBody());
  } else {
    std::tie(test, body) = std::pair(cast<WhileStmt>(loop).getCond(), cast<WhileStmt>(loop).getBody());
  }
}

void CountedLoop::refuse(SourceLocation place, const std::string& reason) {
  if (obstacle.empty()) obstacle = values_.program.place_name(place) + " " + reason;
}

bool CountedLoop::steps(const VarDecl* variable) const {
  return llvm::any_of(steppers, [&](const Stepper& each) { return each.variable == variable; });
}

void CountedLoop::read_header(bool may_break) {
  find_steppers();
  if (!read_steppers()) return refuse(loop.getBeginLoc(), "is not a loop that counts in constant steps");
  const Stmt* known_break = read_leading_break();
  read_test(*test, true);
  find_exits(body, false, exits);
  if (in_place_of_unequal == nullptr) std::erase(exits, known_break);
  for (const Stmt* exit : exits) {
    if (!may_break || !isa<BreakStmt>(exit)) refuse(exit->getBeginLoc(), "ends the loop early");
  }
}

std::optional<Atom> CountedLoop::natural_counter() {
  find_steppers();
  return read_steppers() && step > 0 && first_.constant().value_or(-1) >= 0 ? std::optional(count_)
                                                                            : std::nullopt;
}

void CountedLoop::find_steppers() {
  const Expr* rest = last_clause;
  for (; isa_and_nonnull<BinaryOperator>(rest) && cast<BinaryOperator>(rest)->isCommaOp();
       rest = cast<BinaryOperator>(rest)->getLHS())
    add_stepper(*cast<BinaryOperator>(rest)->getRHS());
  if (rest != nullptr) add_stepper(*rest->IgnoreParens());
  if (isa<CompoundStmt>(body) &&
      !holds_statement(body, [](const Stmt& part) { return isa<ContinueStmt>(part); })) {
    for (const Stmt* each : body->children()) add_stepper(*each);
  }
  std::ranges::stable_partition(
      steppers, [&](const Stepper& each) { return !mentions_of(*each.variable, test).empty(); });
}

void CountedLoop::add_stepper(const Stmt& statement) {
  const auto* by_one = dyn_cast<UnaryOperator>(&statement);
  const auto* sum = dyn_cast<CompoundAssignOperator>(&statement);
  const bool is_step = by_one != nullptr ? by_one->isIncrementDecrementOp()
                                         : sum != nullptr && llvm::is_contained({BO_AddAssign, BO_SubAssign},
                                                                                sum->getOpcode());
  const VarDecl* variable =
      is_step ? variable_named_by(by_one != nullptr ? by_one->getSubExpr() : sum->getLHS()) : nullptr;
  if (variable == nullptr || !is_private(*variable, frame.function, frame.parents)) return;
  const QualType type = variable->getType();
  const Expr* amount = sum != nullptr ? sum->getRHS() : nullptr;
  const Formula distance = amount != nullptr ? values_.value(*amount, frame) : 1;
  const std::int64_t size = distance == stride_ ? 1 : distance.constant().value_or(0);
  if (size <= 0 || (!type->isIntegerType() && !type->isPointerType()) ||
      values_.program.context.isPromotableIntegerType(type))
    return;
  const bool is_in_body = frame.parents.getParent(&statement) == body;
  bool is_used = false, has_stepped = false;
  for (const Stmt* part : std::initializer_list<const Stmt*>{test, body, last_clause}) {
    for (const DeclRefExpr* mention : mentions_of(*variable, part)) {
      const bool is_the_step = frame.parents.getParent(mention) == &statement;
      if (!is_the_step &&
          (has_stepped || part == last_clause || may_change(mention, *variable, frame.parents)))
        return;
      (is_the_step ? has_stepped : is_used) = true;
    }
  }
  // What the body only counts up is a total.
  const auto declares_it = [&](const Stmt& part) {
    return isa<DeclStmt>(part) && llvm::is_contained(cast<DeclStmt>(part).decls(), variable);
  };
  if ((is_in_body && !is_used) || holds_statement(body, declares_it)) return;
  const bool is_downward = by_one != nullptr ? by_one->isDecrementOp() : sum->getOpcode() == BO_SubAssign;
  steppers.push_back({variable, cast<Expr>(&statement), amount, is_downward ? -size : size,
                      first_clause != nullptr ? value_given_to(*variable, *first_clause) : nullptr});
}

bool CountedLoop::read_steppers() {
  if (steppers.empty() || test == nullptr) return false;
  step = steppers.front().step;
  const QualType type = steppers.front().variable->getType();
  if (!type->isIntegerType() || (step < 0 && type->isUnsignedIntegerType())) return false;
  return llvm::all_of(steppers, [&](const Stepper& each) {
    const VarDecl& variable = *each.variable;
    // Each lane gets another start, which the first clause must not pass on.
    const std::size_t own_mentions = each.start != nullptr && !isa<DeclStmt>(first_clause) ? 1 : 0;
    if (isa_and_nonnull<InitListExpr>(each.start) ||
        mentions_of(variable, first_clause).size() != own_mentions)
      return false;
    const Formula first = each.start != nullptr ? values_.value(*each.start, frame)
                                                : values_.value_before(loop, variable, frame);
    const Formula now = values_.value_before(*body, variable, frame);
    const Formula moving = terms_where(now, [&](const Formula& term) { return !is_steady(term); });
    if (moving.atom() == nullptr) return false;
    if (&each == &steppers.front()) {
      std::tie(count_, first_) = std::pair(*moving.atom(), first);
      return now == moving;
    }
    const auto slope = (values_.size_of_step(variable.getType()) * each.step).divided_by(std::abs(step));
    if (slope)
      in_counts_[*moving.atom()] = first - (now - moving) + (count_ - first_) * *slope * (step < 0 ? -1 : 1);
    return slope.has_value();
  });
}

Formula CountedLoop::in_counts(const Formula& formula) const {
  if (in_counts_.empty()) return formula;
  return formula.replaced([&](const Atom& atom) {
    return in_counts_.contains(atom) ? std::optional(in_counts_.at(atom)) : std::nullopt;
  });
}

// `if (k >= n) break;` is a part of the test, if the iteration has only computed indices by then.
const Stmt* CountedLoop::read_leading_break() {
  if (!isa<CompoundStmt>(body)) return nullptr;
  const auto first = llvm::find_if(body->children(), [&](const Stmt* each) {
    return !isa<DeclStmt>(each) ||
           llvm::any_of(placed_accesses(values_, each, frame),
                        [](const PlacedAccess& access) { return access.writes || !access.is_own(); });
  });
  const auto* branch = first != body->child_end() ? dyn_cast<IfStmt>(*first) : nullptr;
  if (branch == nullptr || branch->hasElseStorage() || branch->hasInitStorage() ||
      !isa<BreakStmt>(branch->getThen()->IgnoreContainers()))
    return nullptr;
  read_test(*branch->getCond(), false);
  // Any other test ends the loop early, which is the better reason to give.
  return std::exchange(obstacle, "").empty() ? branch->getThen()->IgnoreContainers() : nullptr;
}

// Of `k != n`. If the counter started beyond its end, it would overflow.
std::optional<Formula> CountedLoop::negative_until_equal() {
  const auto* unequal = dyn_cast<BinaryOperator>(test->IgnoreParenImpCasts());
  if (unequal == nullptr || unequal->getOpcode() != BO_NE || std::abs(step) != 1 ||
      variable_named_by(unequal->getLHS()->IgnoreParenImpCasts()) != steppers.front().variable ||
      !unequal->getLHS()->getType()->isIntegerType() ||
      (!(unequal->getLHS()->getType()->isSignedIntegerType() &&
         steppers.front().variable->getType()->isSignedIntegerType()) &&
       (first_ != 0 || step < 0)))
    return std::nullopt;
  in_place_of_unequal = step > 0 ? "<" : ">";
  return (count_ - values_.value(*unequal->getRHS(), frame)) * step;
}

void CountedLoop::read_test(const Expr& part, bool holds) {
  const auto* both = dyn_cast<BinaryOperator>(part.IgnoreParenImpCasts());
  if (both != nullptr && both->getOpcode() == (holds ? BO_LAnd : BO_LOr)) {
    read_test(*both->getLHS(), holds);
    return read_test(*both->getRHS(), holds);
  }
  if (&part != test && is_steady(values_.value(part, frame))) return;
  const std::optional<Limit> limit = limit_from(values_, part, frame, holds);
  const Formula negative = in_counts(limit           ? limit->negative
                                     : &part == test ? negative_until_equal().value_or(0)
                                                     : 0);
  const std::int64_t slope = negative.slope(count_).value_or(0).constant().value_or(0);
  // A lane that starts further on must fail the test if an earlier one does, and load nothing for it.
  if (slope == 0 || (slope > 0) != (step > 0) || !is_steady(negative.replaced(count_, 0)))
    return refuse(part.getExprLoc(), "has an end that is not known when the loop starts");
  for (const Formula& side : limit ? ArrayRef(limit->unsigned_sides) : ArrayRef<Formula>()) {
    if (in_counts(side).slope(count_).value_or(count_).constant().value_or(-step) * step < 0)
      return refuse(part.getExprLoc(),
                    "compares unsigned numbers, which would wrap around beyond the loop's end");
  }
  const bool starts_at_zero_or_later = first_.constant().value_or(-1) >= 0;
  if (slope == 1) length_ = negative.replaced(count_, starts_at_zero_or_later ? Formula(0) : first_) * -1;
}

std::optional<std::int64_t> CountedLoop::step_of(const PlacedAccess& access) const {
  return (in_counts(access.address).slope(count_).value_or(count_) * step).constant();
}

}  // namespace check
