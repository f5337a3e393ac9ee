#include "check/execution/conditions.hpp"

namespace check {

using namespace clang;

namespace {

bool turns_pointer_into_integer(const Stmt& statement) {
  const auto* conversion = dyn_cast<CastExpr>(&statement);
  return conversion != nullptr && conversion->getCastKind() == CK_PointerToIntegral;
}

// Null for a parameter, whose initializer is only a default.
const Expr* initializer_of(const VarDecl& variable) {
  const bool names_itself = holds_statement(
      variable.getInit(), [&](const Stmt& part) { return variable_named_by(&part) == &variable; });
  return isa<ParmVarDecl>(variable) || names_itself ? nullptr : variable.getInit();
}

bool is_assigned_a_remainder(const VarDecl& variable) {
  const auto* function = dyn_cast_or_null<FunctionDecl>(variable.getParentFunctionOrMethod());
  return function != nullptr && holds_statement(function->getBody(), [&](const Stmt& part) {
           const auto* assignment = dyn_cast<BinaryOperator>(&part);
           return assignment != nullptr && assignment->isAssignmentOp() &&
                  variable_named_by(assignment->getLHS()) == &variable &&
                  (holds_statement(assignment, takes_remainder) || assignment->getOpcode() == BO_RemAssign ||
                   assignment->getOpcode() == BO_AndAssign);
         });
}

// Whether a part of a condition may hold the answer to a question about alignment.
bool may_know_alignment(const Stmt& part, bool on_host) {
  if (takes_remainder(part)) return true;
  if (const auto* call = dyn_cast<CallExpr>(&part)) {
    const bool asks_for_size =
        isa<CXXMemberCallExpr>(call) && call->getNumArgs() == 0 &&
        (call->getType()->isBooleanType() ? callee_name(*call).contains_insensitive("empty")
                                          : call->getType()->isIntegerType());
    return !on_host || (!asks_for_size && !call->getType()->isEnumeralType());
  }
  if (const FieldDecl* field = field_named_by(&part)) return !on_host || field->getType()->isBooleanType();
  const VarDecl* variable = variable_named_by(&part);
  if (variable == nullptr) return false;
  const auto* owner = dyn_cast<FunctionDecl>(variable->getDeclContext());
  if (!on_host && (!isa<ParmVarDecl>(variable) || owner == nullptr || !is_kernel(*owner) ||
                   !variable->getType()->isIntegerType()))
    return true;
  if (!variable->getType()->isIntegerType()) return false;
  const Expr* initializer = initializer_of(*variable);
  if (initializer == nullptr && variable->getType()->isBooleanType()) return true;
  return is_assigned_a_remainder(*variable) ||
         holds_statement(initializer, [&](const Stmt& inner) { return may_know_alignment(inner, on_host); });
}

struct PointerTest {
  std::vector<const Expr*> pointers;
  bool takes_remainder = false;
  bool asks_more = false;

  void read(const Stmt* part) {
    if (part == nullptr || isa<UnaryExprOrTypeTraitExpr>(part)) return;
    if (turns_pointer_into_integer(*part)) return pointers.push_back(cast<CastExpr>(part)->getSubExpr());
    if (const auto* call = dyn_cast<CallExpr>(part)) return read_call(*call);
    takes_remainder |= check::takes_remainder(*part);
    asks_more |= isa<MemberExpr>(part);
    if (const VarDecl* variable = variable_named_by(part)) {
      if (variable->isUsableInConstantExpressions(variable->getASTContext())) return;
      asks_more |= initializer_of(*variable) == nullptr;
      read(initializer_of(*variable));
    }
    for (const Stmt* child : part->children()) read(child);
  }

  // A helper such as is_aligned(p).
  void read_call(const CallExpr& call) {
    const Stmt* body = call.getDirectCallee() != nullptr ? call.getDirectCallee()->getBody() : nullptr;
    const bool tests =
        holds_statement(body, turns_pointer_into_integer) && holds_statement(body, check::takes_remainder);
    takes_remainder |= tests;
    asks_more |= !tests && callee_name(call) != "__builtin_expect";
    for (const Expr* argument : call.arguments())
      argument->getType()->isPointerType() ? pointers.push_back(argument) : read(argument);
  }
};

}  // namespace

bool is_bounds_check(const Expr* condition) {
  condition = condition->IgnoreParenImpCasts();
  if (const Expr* negated = operand_of(UO_LNot, condition)) return is_bounds_check(negated);
  const auto* comparison = dyn_cast<BinaryOperator>(condition);
  if (comparison == nullptr) return condition->getType()->isPointerType();
  return !holds_statement(comparison, takes_remainder) &&
         (comparison->isRelationalOp() ||
          comparison->getLHS()->IgnoreImpCasts()->getType().getAsString() == "cudaError_t" ||
          comparison->getLHS()->getType()->isPointerType());
}

bool is_emptiness_check(const Expr* condition, bool on_host) {
  // `width == 128` may well select an aligned case.
  const auto is_suspect = [&](const Stmt& part) {
    const auto* number = dyn_cast<IntegerLiteral>(&part);
    const VarDecl* variable = variable_named_by(&part);
    return (number != nullptr && number->getValue().ugt(1)) || isa<SubstNonTypeTemplateParmExpr>(part) ||
           (variable != nullptr && variable->isUsableInConstantExpressions(variable->getASTContext())) ||
           may_know_alignment(part, on_host);
  };
  return !holds_statement(condition, is_suspect);
}

std::vector<const Expr*> pointers_tested_by(const Expr* condition) {
  PointerTest test;
  test.read(condition);
  return test.takes_remainder && !test.asks_more ? test.pointers : std::vector<const Expr*>();
}

}  // namespace check
