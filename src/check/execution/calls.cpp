#include "check/execution/interpreter.hpp"

namespace check {

using namespace clang;

namespace {

constexpr std::size_t deepest_call = 12;

// Such as a span's operator[]: it yields a record that the object does not hold itself.
bool is_library_accessor(const Program& program, const CXXMethodDecl* method) {
  if (method == nullptr || program.sources.is_users(*method)) return false;
  const RecordDecl* element = record_of(method->getReturnType()->getPointeeType());
  return element != nullptr && program.sources.is_users(*element) &&
         !contains(*method->getParent(), *element);
}

}  // namespace

const Expr* allocated_by(const CallExpr& call) {
  if (!callee_name(call).starts_with("cudaMalloc") || call.getNumArgs() == 0) return nullptr;
  const Expr* pointer = operand_of(UO_AddrOf, call.getArg(0)->IgnoreParenCasts());
  return pointer != nullptr && pointer->getType()->isPointerType() ? pointer->IgnoreParens() : nullptr;
}

void Interpreter::run(const FunctionDecl& function, const std::vector<Value>& arguments) {
  state_.live = true;
  // Only a kernel's or a functor's pointers come straight from the host.
  const bool entry = is_kernel(function) || function.getOverloadedOperator() == OO_Call;
  state_.doubt.unexplained =
      !entry && !on_launch && llvm::any_of(function.parameters(), [](const ParmVarDecl* parameter) {
        return parameter->getType()->isPointerType();
      });
  for (const ParmVarDecl* parameter : function.parameters()) {
    const unsigned index = parameter->getFunctionScopeIndex();
    Value value = index < arguments.size() ? arguments[index] : Value();
    if (parameter->getType()->isPointerType()) {
      if (value.bits.known_low_bits() == 0 && value.open_step.count == nullptr)
        value = Value::allocation(Space::unknown, true);
      value.space = entry ? Space::global : Space::unknown;
      value.object = nullptr;
      value.source = parameter;
    } else if (parameter->getType()->isIntegerType()) {
      value.is_length = !value.bits.isConstant();
    } else if (parameter->getType()->isRecordType() && entry) {
      value.space = Space::arguments;
    }
    state_.variables[parameter] = value;
  }
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  const bool has_object = on_launch && !entry && method != nullptr && method->isInstance();
  enter(function, has_object ? unnamed_object(method->getFunctionObjectParameterType())
                             : Value{.space = entry ? Space::arguments : Space::unknown});
}

Value Interpreter::enter(const FunctionDecl& function, const Value& self) {
  const Doubt before = state_.doubt;
  // In a lambda, the name of a variable that it captured by copy means the copy.
  Variables hidden = captured_.lookup(function.getParent());
  for (auto& [variable, value] : hidden) std::swap(value, state_.variables[variable]);
  frames_.push_back({&function, self, State()});
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
    Members members;
    for (const CXXCtorInitializer* member : constructor->inits())
      members[member->getMember()] = hand_over(member->getInit());
    const auto initialized = std::make_shared<const Members>(std::move(members));
    if (self.whole != nullptr) state_.variables[self.whole].members = initialized;
    if (constructor->hasTrivialBody()) frames_.back().result = Value{.members = initialized};
  }
  execute(function.getBody());
  const Frame frame = std::move(frames_.back());
  frames_.pop_back();
  state_.join(frame.returned);
  state_.doubt = before;
  // Every branch copies the state, so it holds only what is in scope.
  for (const VarDecl* variable : frame.locals) state_.variables.erase(variable);
  for (const ParmVarDecl* parameter : function.parameters()) state_.variables.erase(parameter);
  for (const auto& [variable, value] : hidden) state_.variables[variable] = value;
  return frame.result.value_or(Value());
}

void Interpreter::capture(const LambdaExpr& lambda) {
  Variables copies;
  for (const LambdaCapture& each : lambda.captures()) {
    const auto* variable = each.capturesVariable() ? dyn_cast<VarDecl>(each.getCapturedVar()) : nullptr;
    if (each.capturesThis() && !frames_.empty()) escaped_structs_.insert(frames_.back().self.whole);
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
Value Interpreter::hand_over(const Expr* argument) {
  if (argument == nullptr) return {};
  const bool read_only = argument->isGLValue() && argument->getType().isConstQualified();
  Value value = read_only ? locate(argument).address : evaluate(argument);
  report(Access::Kind::handed_over, argument, value);
  // A lambda may be called there, and change what it captured by reference.
  const CXXRecordDecl* closure = argument->getType()->getAsCXXRecordDecl();
  if (closure != nullptr && closure->isLambda() && closure->getLambdaCallOperator()->hasBody())
    forget_assigned_in(*closure->getLambdaCallOperator()->getBody());
  return value;
}

// To an instruction or a library, which may need more alignment than the argument's type has.
void Interpreter::hand_over(const Expr* argument, const Stmt& site, llvm::ArrayRef<WideUse> uses) {
  const Value value = hand_over(argument);
  for (const WideUse& use : uses) {
    // A cast that is as wide answers for the address.
    if (use.address != argument || (value.widening.alignment >= use.alignment && use.offset == 0)) continue;
    Value address = moved(value, Bits::exactly(use.offset));
    if (on_launch) address.object = nullptr;
    address.widening = widening_of(address, site, use.alignment);
    report(Access::Kind::handed_over, argument, address);
  }
}

Value Interpreter::object_made_of(llvm::ArrayRef<const Expr*> parts, const std::vector<Value>& values) {
  Value object;
  for (const auto& [part, value] : llvm::zip(parts, values)) {
    if (part == nullptr || part->getType()->isArithmeticType()) continue;
    if (value.space == Space::unknown) return {};
    object.space = Space::view;
  }
  return object;
}

// Leaves `callee` at its definition.
bool Interpreter::can_follow(const FunctionDecl*& callee, std::size_t arguments) const {
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
  return callee != nullptr && callee->getBody(callee) != nullptr && !callee->isInvalidDecl() &&
         callee->getNumParams() == arguments && (method == nullptr || !method->isVirtual()) &&
         frames_.size() < deepest_call &&
         llvm::none_of(frames_, [&](const Frame& frame) { return frame.function == callee; });
}

Value Interpreter::follow(const FunctionDecl& callee, llvm::ArrayRef<const Expr*> arguments,
                          const Value& self, std::vector<Value>& given) {
  // An argument may call the same function, so none is bound until all are known.
  std::vector<Place> starts;
  for (const auto& [parameter, argument] : llvm::zip(callee.parameters(), arguments))
    starts.push_back(initial(*parameter, argument));
  for (const auto& [parameter, start] : llvm::zip(callee.parameters(), starts)) {
    bind(*parameter, start);
    given.push_back(start.address);
  }
  return enter(callee, self);
}

Value Interpreter::construct(const CXXConstructExpr& expression, const VarDecl* into) {
  const CXXConstructorDecl* constructor = expression.getConstructor();
  if (constructor->isCopyOrMoveConstructor() && constructor->isTrivial())
    return load(expression.getArg(0), into);
  const llvm::ArrayRef<const Expr*> arguments(expression.getArgs(), expression.getNumArgs());
  std::vector<Value> given;
  Value made;
  // On the host, a constructor's body often allocates the members.
  const bool follows_body =
      on_launch && program_.sources.is_users(*constructor) && expression.getType()->isStructureOrClassType();
  if (const FunctionDecl* callee = constructor;
      (!arguments.empty() || follows_body) && can_follow(callee, arguments.size())) {
    const Value self = follows_body ? unnamed_object(expression.getType()) : Value();
    made = follow(*callee, arguments, self, given);
    if (follows_body)
      made.members =
          escaped_structs_.contains(self.whole) ? nullptr : state_.variables.lookup(self.whole).members;
  } else {
    for (const Expr* argument : arguments) given.push_back(hand_over(argument));
  }
  made.space = object_made_of(arguments, given).space;
  return made;
}

Value Interpreter::call(const CallExpr& expression) {
  if (launch(expression)) return {};
  if (const Expr* pointer = allocated_by(expression);
      pointer != nullptr && !program_.sources.is_users(*expression.getDirectCallee())) {
    for (const Expr* argument : llvm::drop_begin(expression.arguments())) hand_over(argument);
    store(locate(pointer), Value::allocation(Space::global, false));
    return {};
  }
  // A shared array keeps its alignment as an offset in shared memory.
  if (callee_name(expression).starts_with("__cvta_generic_to_") && expression.getNumArgs() == 1)
    return as_type(hand_over(expression.getArg(0)), expression.getType());
  const FunctionDecl* callee = expression.getDirectCallee();
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
  llvm::ArrayRef<const Expr*> arguments(expression.getArgs(), expression.getNumArgs());
  Place object;
  if (const auto* member_call = dyn_cast<CXXMemberCallExpr>(&expression)) {
    const Expr* self = member_call->getImplicitObjectArgument();
    object = self != nullptr && self->isGLValue() ? locate(self) : Place{nullptr, object_behind(self)};
  } else if (isa<CXXOperatorCallExpr>(expression) && method != nullptr) {
    object = locate(arguments.front());
    arguments = arguments.drop_front();
  }
  if (method != nullptr && method->isTrivial() && arguments.size() == 1) {  // assignment
    store(object, load(arguments.front()));
    return object.address;
  }

  Value element{.space = object.address.space != Space::unknown && is_library_accessor(program_, method)
                             ? Space::global
                             : Space::unknown};
  if (can_follow(callee, arguments.size())) {
    std::vector<Value> given;
    const Value result = follow(*callee, arguments, object.address, given);
    return result.space == Space::unknown && element.space == Space::global ? element : result;
  }
  const std::vector<WideUse> uses = on_launch ? wide_uses_of(expression) : std::vector<WideUse>();
  for (const Expr* argument : arguments) hand_over(argument, expression, uses);
  if (method != nullptr && !method->isConst()) escaped_structs_.insert(object.address.whole);
  if (callee == nullptr || element.space == Space::global) return element;
  if (callee->isNoReturn() || plain_name(*callee) == "__trap") state_.live = false;
  return {};
}

}  // namespace check
