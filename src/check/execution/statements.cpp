#include <clang/Basic/Builtins.h>

#include "check/execution/conditions.hpp"
#include "check/execution/interpreter.hpp"

namespace check {

using namespace clang;

void Interpreter::State::join(const State& other) {
  if (!other.live) return;
  if (!live) {
    *this = other;
    return;
  }
  // What holds on either way here holds; of two doubts, the graver stays.
  if (!other.doubt.any() || (doubt.any() && other.doubt.unexplained)) doubt = other.doubt;
  for (auto& [variable, value] : variables) value = either_value(value, other.variables.lookup(variable));
  for (const auto& entry : other.variables) variables.try_emplace(entry.first);
}

// Leaves state_ on the true side of `condition`, and returns the false side.
Interpreter::State Interpreter::split(const Expr* condition) {
  if (condition == nullptr || !state_.live) return State();
  const auto* logical = dyn_cast<BinaryOperator>(condition->IgnoreParens());
  if (logical != nullptr && logical->getOpcode() == BO_LAnd) {
    State no = split(logical->getLHS());
    no.join(split(logical->getRHS()));
    return no;
  }
  if (logical != nullptr && logical->getOpcode() == BO_LOr) {
    State yes = split(logical->getLHS());
    std::swap(state_, yes);
    State no = split(logical->getRHS());
    state_.join(yes);
    return no;
  }
  const std::optional<bool> truth = evaluate(condition).bits.is_nonzero();
  const std::vector<const Expr*> tested =
      watches_pointer_tests ? pointers_tested_by(condition) : std::vector<const Expr*>();
  for (const Expr* pointer : tested) {
    const Value value = pointer->HasSideEffects(program_.context) ? Value() : evaluate(pointer);
    state_.doubt.tested.emplace_back(value.source, value.open_step.count);
  }
  if (truth) return *truth ? State() : std::exchange(state_, State());
  if (!tested.empty()) {
    state_.doubt.of_pointer_test = true;
  } else if (!state_.doubt.unexplained) {
    state_.doubt.unexplained =
        !is_bounds_check(condition) && !is_emptiness_check(condition, on_launch != nullptr);
  }
  State no = state_;
  learn_divisibility(condition, state_, no);
  return no;
}

// From `n % 4 == 0`, `!(n & 3)` and the like.
void Interpreter::learn_divisibility(const Expr* condition, State& yes, State& no) {
  condition = condition->IgnoreParenCasts();
  if (const Expr* negated = operand_of(UO_LNot, condition)) return learn_divisibility(negated, no, yes);
  const auto* hint = dyn_cast<CallExpr>(condition);
  if (hint != nullptr && hint->getBuiltinCallee() == Builtin::BI__builtin_expect)
    return learn_divisibility(hint->getArg(0), yes, no);
  const auto* operation = dyn_cast<BinaryOperator>(condition);
  const std::optional<std::int64_t> right =
      operation != nullptr ? constant_value(*operation->getRHS()) : std::nullopt;
  if (!right) return;
  const auto constant = static_cast<std::uint64_t>(*right);
  if (operation->isEqualityOp() && constant == 0) {
    const bool equal = operation->getOpcode() == BO_EQ;
    return learn_divisibility(operation->getLHS(), equal ? no : yes, equal ? yes : no);
  }
  const VarDecl* variable = variable_named_by(operation->getLHS()->IgnoreParenCasts());
  const auto known = no.variables.find(variable);
  if (variable == nullptr || known == no.variables.end() || constant == 0) return;
  Bits& bits = known->second.bits;
  if (operation->getOpcode() == BO_Rem)
    bits.Zero.setLowBits(static_cast<unsigned>(std::countr_zero(constant)));
  if (operation->getOpcode() == BO_And) bits.Zero |= constant;
  bits.Zero &= ~bits.One;
}

void Interpreter::branch(const Expr* condition, llvm::function_ref<void()> yes, llvm::function_ref<void()> no,
                         bool may_leave) {
  const Doubt before = state_.doubt;
  State other = split(condition);
  if (state_.live) yes();
  std::swap(state_, other);
  if (state_.live) no();
  const bool both_go_on = state_.live && other.live;
  state_.join(other);
  if (both_go_on) state_.doubt = before;
  if (!may_leave) state_.doubt.tested = before.tested;
}

void Interpreter::forget_assigned_in(const Stmt& statement) {
  llvm::SmallPtrSet<const Stmt*, 32> only_read;
  for_each_statement(&statement, [&](const Stmt& part) {
    const auto* read = dyn_cast<ImplicitCastExpr>(&part);
    if (read != nullptr && read->getCastKind() == CK_LValueToRValue)
      only_read.insert(read->getSubExpr()->IgnoreParens());
    if (const auto* member = dyn_cast<MemberExpr>(&part); member != nullptr && only_read.contains(member))
      only_read.insert(member->getBase());
    const VarDecl* variable = variable_named_by(&part);
    if (only_read.contains(&part) || (variable == nullptr && !isa<CXXThisExpr>(part))) return;
    const Place place =
        variable != nullptr ? locate_variable(*variable) : Place{.address = frames_.back().self};
    for (const VarDecl* changed : {place.variable, place.holder, place.address.whole}) {
      const auto known = state_.variables.find(changed);
      if (known != state_.variables.end()) known->second = {.space = known->second.space};
    }
  });
}

void Interpreter::loop(const Stmt& whole, const Expr* condition, const Stmt* body, const Stmt* step) {
  constexpr int exact_turns = 3;
  const Doubt before = state_.doubt;
  loops_.emplace_back();
  for (int turn = 0; turn <= exact_turns && state_.live; ++turn) {
    // The last turn stands for all the others.
    if (turn == exact_turns) forget_assigned_in(whole);
    if (turn > 0 || !isa<DoStmt>(whole)) {
      const State finished = split(condition);
      loops_.back().broken.join(finished);
    }
    if (const auto* ranged = dyn_cast<CXXForRangeStmt>(&whole)) execute(ranged->getLoopVarStmt());
    execute(body);
    state_.join(std::exchange(loops_.back().continued, State()));
    execute(step);
  }
  state_ = std::move(loops_.back().broken);
  state_.doubt = before;
  loops_.pop_back();
}

void Interpreter::execute_switch(const SwitchStmt& choice) {
  execute(choice.getInit());
  execute(choice.getConditionVariableDeclStmt());
  evaluate(choice.getCond());
  const State before = std::exchange(state_, State());
  switches_.push_back(before);
  switches_.back().doubt.unexplained = true;
  loops_.emplace_back();
  execute(choice.getBody());
  const Exits exits = std::move(loops_.back());
  loops_.pop_back();
  switches_.pop_back();
  if (!loops_.empty()) loops_.back().continued.join(exits.continued);
  state_.join(exits.broken);
  state_.join(before);
}

void Interpreter::execute_assembly(const GCCAsmStmt& assembly) {
  const std::vector<WideUse> uses =
      program_.sources.is_users(assembly.getAsmLoc()) ? wide_uses_of(assembly) : std::vector<WideUse>();
  for (const Stmt* operand : assembly.children()) hand_over(cast_or_null<Expr>(operand), assembly, uses);
}

void Interpreter::execute_return(const ReturnStmt& statement) {
  const Value result = evaluate(statement.getRetValue());
  if (frames_.size() == 1) report(Access::Kind::handed_over, statement.getRetValue(), result);
  Frame& frame = frames_.back();
  frame.result = frame.result ? either_value(*frame.result, result) : result;
  frame.returned.join(std::exchange(state_, State()));
}

Interpreter::Place Interpreter::initial(const VarDecl& variable, const Expr* initializer) {
  if (variable.getType()->isReferenceType()) return locate(initializer);
  const auto* construction = dyn_cast_or_null<CXXConstructExpr>(initializer);
  return {.address = construction != nullptr ? construct(*construction, &variable) : evaluate(initializer)};
}

void Interpreter::bind(const VarDecl& variable, const Place& start) {
  if (variable.getType()->isReferenceType()) {
    references_[&variable] = start;
    if (isa<DecompositionDecl>(variable)) escaped_structs_.insert(start.address.whole);
  } else if (!variable.isStaticLocal()) {
    Value& value = state_.variables[&variable] = start.address;
    value.is_length |= on_launch && variable.getType()->isIntegerType() && !value.bits.isConstant();
    if (!isa<ParmVarDecl>(variable)) frames_.back().locals.push_back(&variable);
  }
}

void Interpreter::execute(const Stmt* statement) {
  if (statement == nullptr) return;
  if (const auto* block = dyn_cast<CompoundStmt>(statement)) {
    for (const Stmt* child : block->body()) execute(child);
    return;
  }
  if (const auto* label = dyn_cast<SwitchCase>(statement)) {
    if (!switches_.empty()) state_.join(switches_.back());
    return execute(label->getSubStmt());
  }
  if (const auto* label = dyn_cast<LabelStmt>(statement)) {
    state_.live = state_.doubt.unexplained = true;
    forget_assigned_in(*frames_.back().function->getBody());
    return execute(label->getSubStmt());
  }
  if (!running()) return;

  if (const auto* expression = dyn_cast<Expr>(statement)) {
    expression->isGLValue() ? void(locate(expression)) : void(evaluate(expression));
  } else if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
    for (const Decl* declaration : declarations->decls()) {
      if (const auto* variable = dyn_cast<VarDecl>(declaration))
        bind(*variable, initial(*variable, variable->getInit()));
    }
  } else if (const auto* choice = dyn_cast<IfStmt>(statement)) {
    execute(choice->getInit());
    execute(choice->getConditionVariableDeclStmt());
    const auto leaves = [](const Stmt& part) { return isa<ReturnStmt, ContinueStmt>(part); };
    branch(
        choice->getCond(), [&] { execute(choice->getThen()); }, [&] { execute(choice->getElse()); },
        watches_pointer_tests && holds_statement(choice->getThen(), leaves));
  } else if (const auto* counted = dyn_cast<ForStmt>(statement)) {
    execute(counted->getInit());
    loop(*counted, counted->getCond(), counted->getBody(), counted->getInc());
  } else if (const auto* head_tested = dyn_cast<WhileStmt>(statement)) {
    loop(*head_tested, head_tested->getCond(), head_tested->getBody(), nullptr);
  } else if (const auto* tail_tested = dyn_cast<DoStmt>(statement)) {
    loop(*tail_tested, tail_tested->getCond(), tail_tested->getBody(), nullptr);
  } else if (const auto* ranged = dyn_cast<CXXForRangeStmt>(statement)) {
    execute(ranged->getInit());
    for (const Stmt* setup : {ranged->getRangeStmt(), ranged->getBeginStmt(), ranged->getEndStmt()})
      execute(setup);
    loop(*ranged, ranged->getCond(), ranged->getBody(), ranged->getInc());
  } else if (const auto* cases = dyn_cast<SwitchStmt>(statement)) {
    execute_switch(*cases);
  } else if (const auto* exit = dyn_cast<ReturnStmt>(statement)) {
    execute_return(*exit);
  } else if (isa<BreakStmt, ContinueStmt>(statement) && !loops_.empty()) {
    (isa<BreakStmt>(statement) ? loops_.back().broken : loops_.back().continued)
        .join(std::exchange(state_, State()));
  } else if (isa<GotoStmt>(statement)) {
    state_.live = false;
  } else if (const auto* attempt = dyn_cast<CXXTryStmt>(statement)) {
    execute(attempt->getTryBlock());
  } else if (const auto* assembly = dyn_cast<GCCAsmStmt>(statement)) {
    execute_assembly(*assembly);
  } else {
    for (const Stmt* child : statement->children()) execute(child);
  }
}

}  // namespace check
