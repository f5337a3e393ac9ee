#include "check/execution/interpreter.hpp"

namespace check {

using namespace clang;

namespace {

constexpr std::size_t deepest_call = 12;

// The variable whose address cudaMalloc(&pointer, size) and its kin receive.
const VarDecl* allocated_variable(const CallExpr& call, const FunctionDecl& callee) {
  if (!plain_name(callee).starts_with("cudaMalloc") || call.getNumArgs() == 0) return nullptr;
  const auto* address = dyn_cast<UnaryOperator>(call.getArg(0)->IgnoreParenCasts());
  const auto* name =
      address != nullptr ? dyn_cast<DeclRefExpr>(address->getSubExpr()->IgnoreParens()) : nullptr;
  return name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
}

}  // namespace

void Interpreter::run(const FunctionDecl& function, const std::vector<Value>& arguments) {
  state_.live = true;
  // Only a kernel's or a functor's pointers come straight from the host.
  const bool entry = is_kernel(function) || function.getOverloadedOperator() == OO_Call;
  state_.doubtful = !entry && llvm::any_of(function.parameters(), [](const ParmVarDecl* parameter) {
    return parameter->getType()->isPointerType();
  });
  for (const ParmVarDecl* parameter : function.parameters()) {
    const unsigned index = parameter->getFunctionScopeIndex();
    Value value = index < arguments.size() ? arguments[index] : Value();
    if (parameter->getType()->isPointerType()) {
      if (value.bits.known_low_bits() == 0) value = Value::allocation(Space::unknown, true);
      value = {value.bits, entry ? Space::global : Space::unknown, value.assumed_base};
    } else if (parameter->getType()->isRecordType() && entry) {
      value.space = Space::arguments;
    }
    state_.variables[parameter] = value;
  }
  enter(function, {.space = entry ? Space::arguments : Space::unknown});
}

Value Interpreter::enter(const FunctionDecl& function, const Value& self) {
  const bool was_doubtful = state_.doubtful;
  // In a lambda, the name of a variable that it captured by copy means the copy.
  Variables hidden = captured_.lookup(function.getParent());
  for (auto& [variable, value] : hidden) std::swap(value, state_.variables[variable]);
  frames_.push_back({&function, self, State()});
  execute(function.getBody());
  const Frame frame = std::move(frames_.back());
  frames_.pop_back();
  state_.join(frame.returned);
  state_.doubtful = was_doubtful;
  for (const auto& [variable, value] : hidden) state_.variables[variable] = value;
  return frame.result.value_or(Value());
}

void Interpreter::capture(const LambdaExpr& lambda) {
  Variables copies;
  for (const LambdaCapture& each : lambda.captures()) {
    const auto* variable = each.capturesVariable() ? dyn_cast<VarDecl>(each.getCapturedVar()) : nullptr;
    if (variable == nullptr) continue;
    if (variable->isInitCapture()) bind(*variable, initial(*variable, variable->getInit()));
    const auto known = state_.variables.find(variable);
    if (each.getCaptureKind() != LCK_ByCopy || known == state_.variables.end()) continue;
    // An earlier call may have changed a mutable lambda's copy.
    copies[variable] = lambda.isMutable() ? Value{.space = known->second.space} : known->second;
  }
  captured_[lambda.getLambdaClass()] = std::move(copies);
}

// To code that is not followed, which may use a pointer and change what it gets by reference.
void Interpreter::hand_over(const Expr* argument) {
  if (argument == nullptr) return;
  const bool read_only = argument->isGLValue() && argument->getType().isConstQualified();
  report(Access::Kind::handed_over, argument, read_only ? locate(argument).address : evaluate(argument));
}

Value Interpreter::construct(const CXXConstructExpr& expression, const VarDecl* into) {
  const CXXConstructorDecl* constructor = expression.getConstructor();
  if (constructor->isCopyOrMoveConstructor() && constructor->isTrivial())
    return load(expression.getArg(0), into);
  for (const Expr* argument : expression.arguments()) hand_over(argument);
  return {};
}

Value Interpreter::call(const CallExpr& expression) {
  if (const auto* kernel_call = dyn_cast<CUDAKernelCallExpr>(&expression)) {
    launch(*kernel_call);
    return {};
  }
  const FunctionDecl* callee = expression.getDirectCallee();
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
  llvm::ArrayRef<const Expr*> arguments(expression.getArgs(), expression.getNumArgs());
  Place object;
  if (const auto* member_call = dyn_cast<CXXMemberCallExpr>(&expression)) {
    const Expr* self = member_call->getImplicitObjectArgument();
    object = self != nullptr && self->isGLValue() ? locate(self) : Place{nullptr, evaluate(self)};
  } else if (isa<CXXOperatorCallExpr>(expression) && method != nullptr) {
    object = locate(arguments.front());
    arguments = arguments.drop_front();
  }
  if (method != nullptr && method->isTrivial() && arguments.size() == 1) {  // assignment
    store(object, load(arguments.front()));
    return object.address;
  }

  const bool follow = callee != nullptr && callee->getBody(callee) != nullptr && !callee->isInvalidDecl() &&
                      callee->getNumParams() == arguments.size() &&
                      (method == nullptr || !method->isVirtual()) && frames_.size() < deepest_call &&
                      llvm::none_of(frames_, [&](const Frame& frame) { return frame.function == callee; });
  if (follow) {
    // An argument may call the same function, so none is bound until all are known.
    std::vector<Initial> starts;
    for (const auto& [parameter, argument] : llvm::zip(callee->parameters(), arguments))
      starts.push_back(initial(*parameter, argument));
    for (const auto& [parameter, start] : llvm::zip(callee->parameters(), starts)) bind(*parameter, start);
    return enter(*callee, object.address);
  }
  for (const Expr* argument : arguments) hand_over(argument);
  if (callee == nullptr) return {};
  if (const VarDecl* pointer = allocated_variable(expression, *callee)) {
    state_.variables[pointer] = Value::allocation(Space::global, false);
  }
  if (callee->isNoReturn() || plain_name(*callee) == "__trap") state_.live = false;
  return {};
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

void Interpreter::launch(const CUDAKernelCallExpr& expression) {
  const FunctionDecl* kernel = expression.getDirectCallee();
  const CallExpr* configuration = expression.getConfig();
  if (!on_launch || kernel == nullptr || kernel->getBody(kernel) == nullptr ||
      configuration->getNumArgs() < 2)
    return;
  Launch found{
      kernel, &expression, {}, dimensions(configuration->getArg(1)), dimensions(configuration->getArg(0))};
  for (const Expr* argument : expression.arguments()) found.arguments.push_back(evaluate(argument));
  if (state_.live) on_launch(found);
}

}  // namespace check
