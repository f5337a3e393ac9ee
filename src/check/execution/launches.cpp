#include "check/execution/interpreter.hpp"

namespace check {

using namespace clang;

namespace {

const Expr* addressed_by(const Expr* pointer) { return operand_of(UO_AddrOf, pointer->IgnoreParenCasts()); }

// Looks through casts, & and variables that only name it.
const Expr* named_by(const Expr* expression) {
  expression = expression->IgnoreParenCasts();
  if (const Expr* object = addressed_by(expression)) return named_by(object);
  const VarDecl* variable = variable_named_by(expression);
  const bool is_alias = variable != nullptr && !isa<ParmVarDecl>(variable) &&
                        variable->getInit() != nullptr && !variable->getInit()->containsErrors();
  return is_alias && variable->getInit()->IgnoreParenCasts() != expression ? named_by(variable->getInit())
                                                                           : expression;
}

}  // namespace

Thread::Triple Interpreter::dimensions(const Expr* expression) {
  expression = expression->IgnoreParenCasts();
  if (const VarDecl* variable = variable_named_by(expression)) {
    if (variable->getInit() == nullptr || changed_records_.contains(variable)) return {};
    return isa<ParmVarDecl>(variable) ? Thread::Triple() : dimensions(variable->getInit());
  }
  const auto* construction = dyn_cast<CXXConstructExpr>(expression);
  if (construction == nullptr) return {};
  if (construction->getNumArgs() == 1) return dimensions(construction->getArg(0));
  Thread::Triple sizes;
  for (unsigned axis = 0; axis < sizes.size() && axis < construction->getNumArgs(); ++axis) {
    // What ast/dialect.cpp makes of sizes in braces.
    const auto* list = dyn_cast<BinaryOperator>(construction->getArg(axis)->IgnoreParenImpCasts());
    if (list != nullptr && list->isCommaOp()) return {};
    sizes.at(axis) = evaluate(construction->getArg(axis)).bits;
  }
  return sizes;
}

// Notes `arguments[2] = &a`, which changes nothing else. False for any other assignment.
bool Interpreter::pack_argument(const BinaryOperator& assignment) {
  const auto* element = dyn_cast<ArraySubscriptExpr>(assignment.getLHS()->IgnoreParens());
  if (!on_launch || element == nullptr || !element->getType()->isVoidPointerType()) return false;
  const auto* array = dyn_cast<DeclRefExpr>(element->getBase()->IgnoreParenImpCasts());
  if (array == nullptr || !array->getType()->isArrayType() || addressed_by(assignment.getRHS()) == nullptr)
    return false;
  const std::optional<std::int64_t> index = evaluate(element->getIdx()).bits.exact();
  if (index) packed_[{array->getDecl(), *index}] = assignment.getRHS();
  return true;
}

// The values behind `void* arguments[] = {&a, &b}`.
std::vector<Value> Interpreter::packed_arguments(const Expr* array, unsigned count) {
  const auto* list = dyn_cast<InitListExpr>(named_by(array));
  std::vector<Value> values;
  for (unsigned index = 0; index < count; ++index) {
    const Expr* element = packed_.lookup({variable_named_by(array->IgnoreParenCasts()), index});
    if (element == nullptr && list != nullptr && index < list->getNumInits()) element = list->getInit(index);
    const Expr* argument = element != nullptr ? addressed_by(element) : nullptr;
    values.push_back(argument != nullptr ? load(argument) : Value());
  }
  return values;
}

// False if it is no launch.
bool Interpreter::launch(const CallExpr& expression) {
  if (!is_launch(expression)) return false;
  if (!on_launch) return true;
  Launch found{.call = &expression, .doubtful = state_.doubt.any()};
  llvm::ArrayRef<const Expr*> arguments(expression.getArgs(), expression.getNumArgs());
  const Expr* kernel = expression.getCallee();
  if (const auto* chevrons = dyn_cast<CUDAKernelCallExpr>(&expression)) {
    found.grid_size = dimensions(chevrons->getConfig()->getArg(0));
    found.block_size = dimensions(chevrons->getConfig()->getArg(1));
  } else if (callee_name(expression) == "cudaLaunchKernelEx") {
    kernel = arguments[1];
    arguments = arguments.drop_front(2);
  } else {
    kernel = arguments[0];
    found.grid_size = dimensions(arguments[1]);
    found.block_size = dimensions(arguments[2]);
    if (const FunctionDecl* named = function_used_by(*named_by(kernel)))
      found.arguments = packed_arguments(arguments[3], named->getNumParams());
    arguments = {};
  }
  for (const Expr* argument : arguments) {
    const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(argument);
    if (temporary != nullptr) argument = temporary->getSubExpr();
    found.arguments.push_back(argument->isGLValue() ? load(argument) : evaluate(argument));
  }
  found.kernel = function_used_by(*named_by(kernel));
  if (found.kernel != nullptr && found.kernel->getBody(found.kernel) != nullptr && state_.live)
    on_launch(found);
  return true;
}

}  // namespace check
