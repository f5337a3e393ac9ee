#include "check/flow/history.hpp"

#include "check/ast/syntax.hpp"

namespace check {

using namespace clang;

namespace {

using History = std::vector<Earlier>;

void add_condition(History& history, const Expr* test, bool holds) {
  if (test == nullptr) return;
  test = test->IgnoreParenImpCasts();
  const auto* both = dyn_cast<BinaryOperator>(test);
  if (const Expr* negated = operand_of(UO_LNot, test)) return add_condition(history, negated, !holds);
  if (both != nullptr && both->getOpcode() == (holds ? BO_LAnd : BO_LOr)) {
    add_condition(history, both->getRHS(), holds);
    return add_condition(history, both->getLHS(), holds);
  }
  // It comes second, so that a condition with an effect of its own is not believed.
  history.push_back({Earlier::Kind::ran, test});
  history.push_back({holds ? Earlier::Kind::held : Earlier::Kind::failed, test});
}

bool always_leaves(const Stmt* statement) {
  const auto* block = dyn_cast<CompoundStmt>(statement);
  if (block != nullptr) return !block->body_empty() && always_leaves(block->body_back());
  return isa<ReturnStmt, ContinueStmt, BreakStmt>(statement);
}

void add_ran(History& history, const Stmt* statement) {
  const auto* exit = dyn_cast_or_null<IfStmt>(statement);
  if (exit != nullptr && exit->getElse() == nullptr && !exit->hasInitStorage() &&
      always_leaves(exit->getThen()))
    return add_condition(history, exit->getCond(), false);
  if (statement != nullptr) history.push_back({Earlier::Kind::ran, statement});
}

bool holds_label(const Stmt* code) {
  return holds_statement(code, [](const Stmt& part) { return isa<LabelStmt>(part); });
}

// Before a case, any part of its switch may have run, after whatever came before the switch.
History continued_at_switch(History history, const Stmt& label, const ParentMap& parents) {
  const Stmt* choice = &label;
  while (choice != nullptr && !isa<SwitchStmt>(choice)) choice = parents.getParent(choice);
  if (choice == nullptr || holds_label(choice)) return history;
  history.push_back({Earlier::Kind::ran, choice});
  llvm::append_range(history, history_of(*choice, parents));
  return history;
}

}  // namespace

History history_of(const Stmt& statement, const ParentMap& parents) {
  History history;
  for (const Stmt* inner = &statement; parents.hasParent(inner); inner = parents.getParent(inner)) {
    const Stmt* outer = parents.getParent(inner);
    const auto* logical = dyn_cast<BinaryOperator>(outer);
    if (isa<LabelStmt, LambdaExpr>(outer)) break;
    if (isa<SwitchCase>(outer)) return continued_at_switch(history, *outer, parents);
    if (const auto* branch = dyn_cast<IfStmt>(outer)) {
      if (inner == branch->getThen() || inner == branch->getElse())
        add_condition(history, branch->getCond(), inner == branch->getThen());
      if (inner != branch->getInit()) add_ran(history, branch->getInit());
    } else if (const auto* choice = dyn_cast<ConditionalOperator>(outer)) {
      if (inner != choice->getCond())
        add_condition(history, choice->getCond(), inner == choice->getTrueExpr());
    } else if (logical != nullptr && logical->isLogicalOp()) {
      if (inner == logical->getRHS())
        add_condition(history, logical->getLHS(), logical->getOpcode() == BO_LAnd);
    } else if (const auto* counted = dyn_cast<ForStmt>(outer)) {
      if (inner == counted->getInit()) continue;
      if (inner == counted->getBody()) add_condition(history, counted->getCond(), true);
      history.push_back({Earlier::Kind::loops, outer});
      add_ran(history, counted->getInit());
    } else if (isa<WhileStmt, DoStmt, CXXForRangeStmt>(outer)) {
      const auto* loop = dyn_cast<WhileStmt>(outer);
      if (loop != nullptr && inner == loop->getBody()) add_condition(history, loop->getCond(), true);
      history.push_back({Earlier::Kind::loops, outer});
    } else {
      // The operands of an expression may run in any order.
      std::vector<const Stmt*> before;
      for (const Stmt* other : outer->children()) {
        if (other == inner && !isa<Expr>(outer)) break;
        if (other != inner && other != nullptr) before.push_back(other);
      }
      for (const Stmt* other : llvm::reverse(before)) {
        if (holds_label(other)) return history;
        if (isa<SwitchCase>(other)) return continued_at_switch(history, *other, parents);
        add_ran(history, other);
      }
    }
  }
  return history;
}

std::optional<Stride> stride_of(const VarDecl& variable, const Stmt& statement, const ParentMap& parents) {
  const auto* loop = dyn_cast<ForStmt>(&statement);
  if (loop == nullptr || may_change(loop->getBody(), variable, parents) ||
      may_change(loop->getCond(), variable, parents))
    return std::nullopt;
  const std::vector<const DeclRefExpr*> mentions = mentions_of(variable, loop->getInc());
  if (mentions.size() != 1) return std::nullopt;
  const Stmt* change = parents.getParent(mentions.front());
  const auto* list = dyn_cast<BinaryOperator>(parents.getParent(change));
  if (change != loop->getInc() && (list == nullptr || !list->isCommaOp())) return std::nullopt;
  if (const auto* by_one = dyn_cast<UnaryOperator>(change);
      by_one != nullptr && by_one->isIncrementDecrementOp())
    return Stride{nullptr, by_one->isDecrementOp()};
  const auto* sum = dyn_cast<BinaryOperator>(change);
  if (sum == nullptr || (sum->getOpcode() != BO_AddAssign && sum->getOpcode() != BO_SubAssign))
    return std::nullopt;
  return Stride{sum->getRHS(), sum->getOpcode() == BO_SubAssign};
}

const BinaryOperator* as_assignment(const Stmt* statement) {
  const auto* operation = dyn_cast<BinaryOperator>(statement);
  return operation != nullptr && operation->getOpcode() == BO_Assign ? operation : nullptr;
}

const Expr* value_given_to(const VarDecl& variable, const Stmt& statement) {
  if (const auto* declarations = dyn_cast<DeclStmt>(&statement))
    return llvm::is_contained(declarations->decls(), &variable) ? variable.getInit() : nullptr;
  const BinaryOperator* assignment = as_assignment(&statement);
  const bool assigns =
      assignment != nullptr && variable_named_by(assignment->getLHS()->IgnoreParens()) == &variable;
  return assigns ? assignment->getRHS() : nullptr;
}

}  // namespace check
