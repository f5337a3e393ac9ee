#include "check/execution/interpreter.hpp"

namespace check {

using namespace clang;

namespace {

// Looks through casts, & and variables that only name it.
const Expr* named_by(const Expr* expression) {
  expression = expression->IgnoreParenCasts();
  const auto* address = dyn_cast<UnaryOperator>(expression);
  if (address != nullptr && address->getOpcode() == UO_AddrOf) return named_by(address->getSubExpr());
  const auto* name = dyn_cast<DeclRefExpr>(expression);
  const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  const bool is_alias = variable != nullptr && !isa<ParmVarDecl>(variable) &&
                        variable->getInit() != nullptr && !variable->getInit()->containsErrors();
  return is_alias && variable->getInit()->IgnoreParenCasts() != expression ? named_by(variable->getInit())
                                                                           : expression;
}

}  // namespace

bool is_launch(const CallExpr& call) {
  if (isa<CUDAKernelCallExpr>(call)) return true;
  const StringRef name = call.getDirectCallee() != nullptr ? plain_name(*call.getDirectCallee()) : "";
  if (name == "cudaLaunchKernelEx") return call.getNumArgs() >= 2;
  return (name == "cudaLaunchKernel" || name == "cudaLaunchCooperativeKernel") && call.getNumArgs() >= 4;
}

Thread::Triple Interpreter::dimensions(const Expr* expression) {
  expression = expression->IgnoreParenCasts();
  if (const auto* name = dyn_cast<DeclRefExpr>(expression)) {
    const auto* variable = dyn_cast<VarDecl>(name->getDecl());
    if (variable == nullptr || variable->getInit() == nullptr || changed_records_.contains(variable))
      return {};
    return isa<ParmVarDecl>(variable) ? Thread::Triple() : dimensions(variable->getInit());
  }
  const auto* construction = dyn_cast<CXXConstructExpr>(expression);
  if (construction == nullptr) return {};
  if (construction->getNumArgs() == 1) return dimensions(construction->getArg(0));
  Thread::Triple sizes;
  for (unsigned axis = 0; axis < sizes.size() && axis < construction->getNumArgs(); ++axis) {
    sizes.at(axis) = evaluate(construction->getArg(axis)).bits;
  }
  return sizes;
}

// The values behind `void* arguments[] = {&a, &b}`.
std::vector<Value> Interpreter::packed_arguments(const Expr* array) {
  std::vector<Value> values;
  const auto* list = dyn_cast<InitListExpr>(named_by(array));
  if (list == nullptr) return values;
  for (const Expr* element : list->inits()) {
    const auto* address = dyn_cast<UnaryOperator>(element->IgnoreParenCasts());
    values.push_back(address != nullptr && address->getOpcode() == UO_AddrOf ? load(address->getSubExpr())
                                                                             : Value());
  }
  return values;
}

// False if it is no launch.
bool Interpreter::launch(const CallExpr& expression) {
  if (!is_launch(expression)) return false;
  if (!on_launch) return true;
  Launch found{.call = &expression, .doubtful = state_.doubtful};
  llvm::ArrayRef<const Expr*> arguments(expression.getArgs(), expression.getNumArgs());
  const Expr* kernel = expression.getCallee();
  if (const auto* chevrons = dyn_cast<CUDAKernelCallExpr>(&expression)) {
    found.grid_size = dimensions(chevrons->getConfig()->getArg(0));
    found.block_size = dimensions(chevrons->getConfig()->getArg(1));
  } else if (plain_name(*expression.getDirectCallee()) == "cudaLaunchKernelEx") {
    kernel = arguments[1];
    arguments = arguments.drop_front(2);
  } else {
    kernel = arguments[0];
    found.grid_size = dimensions(arguments[1]);
    found.block_size = dimensions(arguments[2]);
    found.arguments = packed_arguments(arguments[3]);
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
