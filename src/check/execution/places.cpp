#include "check/execution/interpreter.hpp"

namespace check {

using namespace clang;

namespace {

std::optional<Bits> builtin_value(const Expr* expression, const Thread& thread) {
  const auto* member = dyn_cast<MemberExpr>(expression);
  const auto* name =
      dyn_cast<DeclRefExpr>(member != nullptr ? member->getBase()->IgnoreParens() : expression);
  if (name == nullptr || !name->getDecl()->getDeclContext()->getRedeclContext()->isTranslationUnit())
    return {};
  const StringRef variable = plain_name(*name->getDecl());
  if (member == nullptr) return variable == "warpSize" ? std::optional(Bits::exactly(32)) : std::nullopt;
  const std::size_t axis = StringRef("xyz").find(plain_name(*member->getMemberDecl()));
  if (axis == StringRef::npos) return {};
  if (variable == "threadIdx") return thread.thread_index.at(axis);
  if (variable == "blockIdx") return thread.block_index.at(axis);
  if (variable == "blockDim") return thread.block_size.at(axis);
  if (variable == "gridDim") return thread.grid_size.at(axis);
  return {};
}

// The variables and members in an expression, and for each whether it is more than a name for others among
// them.
using Inputs = llvm::DenseMap<const ValueDecl*, bool>;

void add_inputs(const Expr* expression, Inputs& inputs) {
  for_each_statement(expression, [&](const Stmt& part) {
    if (const FieldDecl* field = field_named_by(&part)) inputs[field] = true;
    const VarDecl* variable = variable_named_by(&part);
    if (variable == nullptr) return;
    const Expr* initializer = isa<ParmVarDecl>(variable) ? nullptr : variable->getInit();
    if (inputs.try_emplace(variable, initializer == nullptr).second) add_inputs(initializer, inputs);
  });
}

}  // namespace

// Two pointers that move by the same variables may well be aligned together.
bool Interpreter::escapes_pointer_tests(const Widening& widening) const {
  const Doubt& doubt = state_.doubt;
  if (doubt.unexplained || doubt.tested.empty() || widening.unless.count == nullptr ||
      widening.source == nullptr)
    return false;
  Inputs tested;
  for (const auto& [source, step] : doubt.tested) {
    if (source == nullptr || source == widening.source) return false;
    add_inputs(step, tested);
  }
  Inputs own;
  add_inputs(widening.unless.count, own);
  return llvm::any_of(own, [&](const auto& input) { return input.second && !tested.contains(input.first); });
}

// Unless only cudaMalloc sets it, that it starts an allocation is an assumption.
Value Interpreter::pointer_set_elsewhere(const ValueDecl* holder) const {
  return Value::allocation(Space::global, allocations == nullptr || !allocations->contains(holder));
}

// The address of a temporary, or of an object from another file. A made-up variable holds its members.
Value Interpreter::unnamed_object(QualType type, std::shared_ptr<const Members> members) {
  const VarDecl* variable = ImplicitParamDecl::Create(program_.context, type, ImplicitParamKind::Other);
  state_.variables[variable].members = std::move(members);
  if (!frames_.empty()) frames_.back().locals.push_back(variable);
  return {.whole = variable};
}

void Interpreter::report(Access::Kind kind, const Expr* expression, const Value& address,
                         const VarDecl* copy_in) {
  if (on_access && expression != nullptr && state_.live) {
    on_access(
        {kind, expression, address, state_.doubt.any(), copy_in, escapes_pointer_tests(address.widening)});
  }
}

Interpreter::Place Interpreter::locate_variable(const VarDecl& variable) {
  if (variable.getType()->isReferenceType()) return references_.lookup(&variable);
  if (variable.getType()->isScalarType()) return {&variable};
  const bool global = (is_marked(variable, "device") || is_marked(variable, "managed")) &&
                      !is_marked(variable, "shared") && !is_marked(variable, "constant");
  if (global) return {nullptr, Value::allocation(Space::global, false)};
  if (is_marked(variable, "constant") && variable.getType()->isRecordType())
    return {nullptr, Value::allocation(Space::view, false)};
  // A copy of a kernel's argument holds the same pointers as the original.
  const auto known = state_.variables.find(&variable);
  Value address =
      Value::allocation(known != state_.variables.end() ? known->second.space : Space::unknown, false);
  // nvcc aligns dynamic shared memory to 16 bytes, whatever its type.
  const bool is_declared_here = is_marked(variable, "shared") || is_marked(variable, "constant")
                                    ? !variable.hasExternalStorage()
                                    : variable.hasLocalStorage();
  if (is_declared_here && address.space != Space::arguments) address.object = &variable;
  if (variable.hasLocalStorage() && variable.getType()->isStructureOrClassType() &&
      !is_marked(variable, "shared"))
    address.whole = &variable;
  return {nullptr, address};
}

// A lambda that was made on the host is a kernel's argument, with everything that it captured.
bool Interpreter::is_captured_on_host(const DeclRefExpr& name) const {
  const VarDecl* variable = variable_named_by(&name);
  if (on_launch || variable == nullptr || !name.refersToEnclosingVariableOrCapture()) return false;
  const auto owns_it = [&](const Frame& frame) {
    return frame.function == variable->getParentFunctionOrMethod();
  };
  return !name.getType()->isScalarType() && llvm::none_of(frames_, owns_it) &&
         !state_.variables.contains(variable) && !references_.contains(variable);
}

// Before an arrow, `this` goes nowhere else.
Value Interpreter::object_behind(const Expr* pointer) {
  return isa_and_nonnull<CXXThisExpr>(pointer) ? frames_.back().self : evaluate(pointer);
}

const Value* Interpreter::known_member(const Place& place) const {
  const auto holder = state_.variables.find(place.holder);
  if (place.holder == nullptr || holder == state_.variables.end() || !holder->second.members ||
      escaped_structs_.contains(place.holder))
    return nullptr;
  const auto member = holder->second.members->find(place.field);
  if (member == holder->second.members->end()) return nullptr;
  return member->second.bits.known_low_bits() > 0 || member->second.open_step.count != nullptr
             ? &member->second
             : nullptr;
}

// Copies of a struct share their members until one is changed.
void Interpreter::store_member(const Place& place, const Value& value) {
  std::shared_ptr<const Members>& members = state_.variables[place.holder].members;
  Members changed = members ? *members : Members();
  changed[place.field] = value;
  members = std::make_shared<const Members>(std::move(changed));
}

Interpreter::Place Interpreter::locate_member(const MemberExpr& member) {
  Value address = member.isArrow() ? object_behind(member.getBase()) : locate(member.getBase()).address;
  if (const auto* variable = dyn_cast<VarDecl>(member.getMemberDecl())) return locate_variable(*variable);
  const auto* field = dyn_cast<FieldDecl>(member.getMemberDecl());
  if (field == nullptr || field->getParent()->isInvalidDecl() || field->getType()->isReferenceType())
    return {};
  const auto offset = static_cast<std::int64_t>(program_.context.getFieldOffset(field) / 8);
  const VarDecl* holder = std::exchange(address.whole, nullptr);
  const bool is_tracked = field->getType()->isScalarType() && !field->isBitField();
  return {.address = moved(address, Bits::exactly(offset)),
          .holder = is_tracked ? holder : nullptr,
          .field = field};
}

Interpreter::Place Interpreter::assign(const BinaryOperator& assignment) {
  if (pack_argument(assignment)) return {};
  Value value = evaluate(assignment.getRHS());
  const Place target = locate(assignment.getLHS());
  if (assignment.isCompoundAssignmentOp()) {
    value = arithmetic(BinaryOperator::getOpForCompoundAssignment(assignment.getOpcode()), load(target),
                       assignment.getLHS()->getType(), value, assignment.getRHS()->getType(),
                       assignment.getRHS());
  }
  // What the host puts in a struct is out of sight from then on, so that counts as using it.
  if (on_launch && target.variable == nullptr) report(Access::Kind::handed_over, assignment.getRHS(), value);
  store(target, as_type(value, assignment.getType()));
  return target;
}

Interpreter::Place Interpreter::step(const UnaryOperator& operation, Value& before) {
  const Place target = locate(operation.getSubExpr());
  const QualType type = operation.getSubExpr()->getType();
  before = load(target);
  const Value one{Bits::exactly(1)};
  const BinaryOperatorKind kind = operation.isIncrementOp() ? BO_Add : BO_Sub;
  store(target, as_type(arithmetic(kind, before, type, one, program_.context.IntTy), type));
  return target;
}

Interpreter::Place Interpreter::locate(const Expr* expression) {
  if (expression == nullptr || !running() || expression->containsErrors()) return {};
  expression = expression->IgnoreParens();
  const auto* unary = dyn_cast<UnaryOperator>(expression);
  const auto* binary = dyn_cast<BinaryOperator>(expression);
  const auto* conversion = dyn_cast<CastExpr>(expression);
  Place place;
  if (!expression->isGLValue()) {
    const Value value = evaluate(expression);
    if (on_launch && expression->getType()->isStructureOrClassType())
      place.address = unnamed_object(expression->getType(), value.members);
    if (expression->getType()->isRecordType()) place.address.space = value.space;
  } else if (const auto* name = dyn_cast<DeclRefExpr>(expression)) {
    if (const auto* variable = dyn_cast<VarDecl>(name->getDecl())) place = locate_variable(*variable);
    if (is_captured_on_host(*name)) place = {nullptr, Value::allocation(Space::arguments, false)};
  } else if (const auto* member = dyn_cast<MemberExpr>(expression)) {
    place = locate_member(*member);
  } else if (const auto* element = dyn_cast<ArraySubscriptExpr>(expression)) {
    const Value base = evaluate(element->getBase());
    place.address = arithmetic(BO_Add, base, element->getBase()->getType(), evaluate(element->getIdx()),
                               element->getIdx()->getType(), element->getIdx());
  } else if (unary != nullptr && unary->getOpcode() == UO_Deref) {
    place.address = evaluate(unary->getSubExpr());
  } else if (unary != nullptr && unary->isIncrementDecrementOp()) {
    Value before;
    return step(*unary, before);
  } else if (binary != nullptr && binary->isAssignmentOp()) {
    return assign(*binary);
  } else if (conversion != nullptr && conversion->getCastKind() == CK_NoOp) {
    return locate(conversion->getSubExpr());
  } else if (conversion != nullptr && conversion->getCastKind() == CK_LValueBitCast) {
    const Expr* operand = conversion->getSubExpr();
    place.address = retarget(evaluate(operand), *conversion, operand->getType(), conversion->getType());
  } else if (conversion != nullptr) {
    place.address.space = evaluate(conversion->getSubExpr()).space;
  } else if (const auto* full = dyn_cast<FullExpr>(expression)) {
    return locate(full->getSubExpr());
  } else if (const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(expression)) {
    place = locate(temporary->getSubExpr());
  } else if (const auto* invocation = dyn_cast<CallExpr>(expression)) {
    place.address = call(*invocation);
  } else if (const auto* choice = dyn_cast<ConditionalOperator>(expression)) {
    choose(*choice, [&](const Expr* side) { return evaluate(side); });
  } else {
    for (const Stmt* child : expression->children()) execute(child);
  }
  place.expression = expression;
  return place;
}

Value Interpreter::load(const Expr* expression, const VarDecl* copy_in) {
  expression = expression->IgnoreParens();
  if (const auto builtin = builtin_value(expression, thread_))
    return {.bits = *builtin, .is_length = !builtin->isConstant()};
  if (const auto* choice = dyn_cast<ConditionalOperator>(expression))
    return choose(*choice, [&](const Expr* side) { return load(side, copy_in); });
  return load(locate(expression), copy_in);
}

Value Interpreter::load(const Place& place, const VarDecl* copy_in) {
  if (place.expression == nullptr) return {};
  const QualType type = place.expression->getType();
  if (place.variable != nullptr) {
    if (const auto known = state_.variables.find(place.variable); known != state_.variables.end())
      return known->second;
    // A constant from outside the function, or a lambda's capture.
    if (const auto constant = constant_value(*place.expression)) return {Bits::exactly(*constant)};
    return type->isPointerType() ? pointer_set_elsewhere(place.variable) : Value{.is_length = true};
  }
  report(Access::Kind::load, place.expression, place.address, copy_in);
  const Space space = place.address.space;
  if (type->isRecordType()) {
    const bool is_known = place.address.whole != nullptr && !escaped_structs_.contains(place.address.whole);
    return {.space = space == Space::global ? Space::unknown : space,
            .members = is_known ? state_.variables.lookup(place.address.whole).members : nullptr};
  }
  if (const Value* known = known_member(place)) {
    Value value = *known;
    if (space == Space::arguments && !arguments_changed_ && type->isPointerType()) {
      value.space = Space::global;
      value.object = nullptr;
      value.source = place.field;
    }
    return value;
  }
  if (type->isIntegerType()) {
    const bool is_data = space == Space::global && !on_launch;
    return {.is_length = space == Space::arguments || on_launch != nullptr || is_data, .is_data = is_data};
  }
  if (on_launch && place.field != nullptr && type->isPointerType()) return pointer_set_elsewhere(place.field);
  if (space == Space::unknown || !type->isPointerType()) return {};
  Value pointer = space == Space::arguments && !arguments_changed_ ? Value::allocation(Space::global, true)
                                                                   : Value{.space = Space::global};
  pointer.source = place.field;
  return pointer;
}

void Interpreter::store(const Place& place, const Value& value) {
  if (place.variable != nullptr) {
    state_.variables[place.variable] = value;
    return;
  }
  if (place.holder != nullptr) store_member(place, value);
  if (place.address.whole != nullptr) state_.variables[place.address.whole].members = value.members;
  if (place.expression == nullptr) return;
  report(Access::Kind::store, place.expression, place.address);
  if (place.address.space == Space::unknown && place.address.bits.known_low_bits() == 0) {
    for (const VarDecl* variable : escaped_) {
      if (program_.context.hasSameUnqualifiedType(variable->getType(), place.expression->getType()))
        state_.variables[variable] = {};
    }
  }
  arguments_changed_ |=
      place.address.space == Space::arguments && !place.expression->getType()->isArithmeticType();
  const auto* member = dyn_cast<MemberExpr>(place.expression);
  changed_records_.insert(variable_named_by(member != nullptr ? member->getBase() : place.expression));
}

Value Interpreter::address_of(const Place& place) {
  if (place.variable == nullptr) {
    Value address = place.address;
    escaped_structs_.insert(place.holder != nullptr ? place.holder : std::exchange(address.whole, nullptr));
    return address;
  }
  const bool is_packed_with_others =
      place.variable->hasLocalStorage() || is_marked(*place.variable, "shared");
  Value address{.object = is_packed_with_others && !place.variable->hasExternalStorage() ? place.variable
                                                                                         : nullptr};
  // Whoever gets the address may change the variable.
  if (place.variable->getType().isConstQualified()) return address;
  state_.variables[place.variable] = {};
  escaped_.insert(place.variable);
  return address;
}

}  // namespace check
