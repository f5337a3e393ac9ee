#include "check/execution/interpreter.hpp"

namespace check {

using namespace clang;

namespace {

Bits truth(std::optional<bool> value) { return value ? Bits::exactly(*value ? 1 : 0) : Bits(); }

Bits compute(BinaryOperatorKind kind, const Bits& a, const Bits& b, bool is_signed) {
  const bool divides = b.exact().value_or(0) > 0;
  const bool shifts = b.isConstant() && b.One.ult(64);
  switch (kind) {
    case BO_Add: return a + b;
    case BO_Sub: return a - b;
    case BO_Mul: return Bits::mul(a, b);
    case BO_And: return a & b;
    case BO_Or: return a | b;
    case BO_Xor: return a ^ b;
    case BO_Div:
      // KnownBits does not fold a division of constants.
      if (!divides || !a.isConstant()) return {};
      return Bits::makeConstant(is_signed ? a.One.sdiv(b.One) : a.One.udiv(b.One));
    case BO_Rem:
      if (!divides) return {};
      if (a.isConstant()) return Bits::makeConstant(is_signed ? a.One.srem(b.One) : a.One.urem(b.One));
      return is_signed ? Bits::srem(a, b) : Bits::urem(a, b);
    case BO_Shl: return shifts ? Bits(Bits::shl(a, b)) : Bits();
    case BO_Shr: return shifts ? Bits(is_signed ? Bits::ashr(a, b) : Bits::lshr(a, b)) : Bits();
    case BO_NE: return truth(Bits::ne(a, b));
    case BO_EQ: return truth(Bits::eq(a, b));
    case BO_LT: return truth(is_signed ? Bits::slt(a, b) : Bits::ult(a, b));
    case BO_GE: return truth(is_signed ? Bits::sge(a, b) : Bits::uge(a, b));
    case BO_GT: return compute(BO_LT, b, a, is_signed);
    case BO_LE: return compute(BO_GE, b, a, is_signed);
    default: return {};
  }
}

}  // namespace

Value Interpreter::either_value(const Value& a, const Value& b) {
  Value joined{a.bits.intersectWith(b.bits),
               a.space == b.space ? a.space : Space::unknown,
               a.assumed_base || b.assumed_base,
               a.widening == b.widening ? a.widening : Widening(),
               a.object == b.object ? a.object : nullptr,
               a.is_length && b.is_length,
               a.is_data || b.is_data};
  if (a.source == b.source) joined.source = a.source;
  if (a.members == b.members) joined.members = a.members;
  if (a.open_step.count != nullptr && a.open_step == b.open_step) {
    joined.open_step = a.open_step;
    joined.without_open_step = a.without_open_step.intersectWith(b.without_open_step);
  }
  return joined;
}

Value Interpreter::moved(Value pointer, const Bits& bytes, OpenStep step) {
  constexpr unsigned bits_that_matter = 4;
  if (pointer.open_step.count != nullptr) {
    pointer.without_open_step = pointer.without_open_step + bytes;
  } else if (step.count != nullptr && bytes.known_low_bits() < bits_that_matter) {
    pointer.open_step = step;
    pointer.without_open_step = pointer.bits;
  }
  pointer.bits = pointer.bits + bytes;
  return pointer;
}

Value Interpreter::choose(const ConditionalOperator& choice, llvm::function_ref<Value(const Expr*)> read) {
  std::optional<Value> result;
  const auto yields = [&](const Expr* side) {
    const Value value = read(side);
    result = result ? either_value(*result, value) : value;
  };
  branch(choice.getCond(), [&] { yields(choice.getTrueExpr()); }, [&] { yields(choice.getFalseExpr()); });
  return result.value_or(Value());
}

std::optional<std::int64_t> Interpreter::constant_value(const Expr& expression) const {
  Expr::EvalResult constant;
  if (expression.isValueDependent() || !expression.EvaluateAsInt(constant, program_.context)) return {};
  return constant.Val.getInt().extOrTrunc(64).getSExtValue();
}

Bits Interpreter::size_of(QualType type) const {
  if (type->isVoidType()) return Bits::exactly(1);
  if (type->isIncompleteType() || type->isDependentType() || !type->isConstantSizeType()) return {};
  return Bits::exactly(program_.context.getTypeSizeInChars(type).getQuantity());
}

Value Interpreter::as_type(Value value, QualType type) const {
  if (type->isPointerType() || type->isRecordType()) return value;
  if (!type->isIntegralOrEnumerationType() || type->isDependentType()) return {};
  value.bits =
      value.bits.converted(program_.context.getIntWidth(type), type->isSignedIntegerOrEnumerationType());
  value.widening = {};
  // An address that passes through an integer may be rounded up.
  value.object = nullptr;
  value.open_step = {};
  return value;
}

Value Interpreter::arithmetic(BinaryOperatorKind kind, const Value& left, QualType left_type,
                              const Value& right, QualType right_type, const Expr* right_text) const {
  if (left_type->isPointerType() && right_type->isPointerType() && kind == BO_Sub) return {};
  if (right_type->isPointerType() && kind == BO_Add)
    return arithmetic(kind, right, right_type, left, left_type);
  if (left_type->isPointerType() && (kind == BO_Add || kind == BO_Sub)) {
    const Bits size = size_of(left_type->getPointeeType());
    const Bits bytes = Bits::mul(right.bits, size);
    const OpenStep step{right.is_length && size.isConstant() ? right_text : nullptr, size.One.getZExtValue(),
                        right.is_data};
    return moved(left, kind == BO_Add ? bytes : Bits::exactly(0) - bytes, step);
  }
  Value result = left;
  result.bits = compute(kind, left.bits, right.bits, left_type->isSignedIntegerOrEnumerationType());
  result.is_length = (left.is_length || right.is_length) && !result.bits.isConstant();
  result.is_data = left.is_data || right.is_data;
  result.assumed_base = left.assumed_base || right.assumed_base;
  return result;
}

Widening Interpreter::widening_of(const Value& pointer, const Stmt& site, std::uint64_t alignment) const {
  Widening widening{&site, alignment, pointer.bits.remainder(alignment)};
  if (!widening.remainder && pointer.without_open_step.remainder(alignment) == 0U)
    widening.unless = pointer.open_step;
  if (pointer.object != nullptr &&
      program_.context.getDeclAlign(pointer.object, true).getAsAlign() < alignment)
    widening.weak_object = pointer.object;
  widening.source = pointer.source;
  return widening;
}

Value Interpreter::retarget(Value pointer, const CastExpr& cast, QualType from, QualType to) const {
  const auto alignment = [&](QualType type) -> std::uint64_t {
    if (type.isNull() || type->isIncompleteType() || type->isDependentType() || type->isFunctionType())
      return 1;
    return static_cast<std::uint64_t>(program_.context.getTypeAlignInChars(type).getQuantity());
  };
  const std::uint64_t needed = alignment(to);
  const auto* written = dyn_cast<ExplicitCastExpr>(&cast);
  if (written != nullptr && needed > alignment(from)) {
    pointer.widening = widening_of(pointer, *written, needed);
  } else if (needed < pointer.widening.alignment) {
    pointer.widening = {};
  }
  return pointer;
}

Value Interpreter::evaluate_cast(const CastExpr& cast) {
  const Expr* operand = cast.getSubExpr();
  switch (cast.getCastKind()) {
    case CK_LValueToRValue: return load(operand);
    case CK_ArrayToPointerDecay: return locate(operand).address;
    case CK_NoOp:
    case CK_IntegralCast:
    case CK_PointerToIntegral:
    case CK_ConstructorConversion:
    case CK_UserDefinedConversion: return as_type(evaluate(operand), cast.getType());
    case CK_IntegralToBoolean:
    case CK_PointerToBoolean: return {truth(evaluate(operand).bits.is_nonzero())};
    case CK_BitCast:
    case CK_IntegralToPointer:
      return retarget(evaluate(operand), cast, operand->getType()->getPointeeType(),
                      cast.getType()->getPointeeType());
    case CK_DerivedToBase:
    case CK_UncheckedDerivedToBase: return {.space = evaluate(operand).space};
    default: execute(operand); return {};
  }
}

Value Interpreter::evaluate_unary(const UnaryOperator& operation) {
  if (operation.getOpcode() == UO_AddrOf) return address_of(locate(operation.getSubExpr()));
  Value value;
  if (operation.isIncrementDecrementOp()) {
    step(operation, value);
    return value;
  }
  value = evaluate(operation.getSubExpr());
  switch (operation.getOpcode()) {
    case UO_Minus: value.bits = Bits::exactly(0) - value.bits; break;
    case UO_Not: value.bits = value.bits ^ Bits::exactly(-1); break;
    case UO_LNot: value.bits = truth(Bits::eq(value.bits, Bits::exactly(0))); break;
    default: break;
  }
  return as_type(value, operation.getType());
}

Value Interpreter::evaluate_binary(const BinaryOperator& operation) {
  if (operation.isLogicalOp()) {
    std::optional<Bits> result;
    const auto yields = [&](bool value) { result = result ? Bits() : truth(value); };
    branch(&operation, [&] { yields(true); }, [&] { yields(false); });
    return {result.value_or(Bits())};
  }
  const Value left = evaluate(operation.getLHS());
  Value right = evaluate(operation.getRHS());
  if (operation.isCommaOp()) return right;
  return as_type(arithmetic(operation.getOpcode(), left, operation.getLHS()->getType(), right,
                            operation.getRHS()->getType(), operation.getRHS()),
                 operation.getType());
}

// A prvalue's value, or a glvalue's address.
Value Interpreter::evaluate(const Expr* expression) {
  if (expression == nullptr || !running() || expression->getType().isNull() || expression->containsErrors())
    return {};
  if (expression->isGLValue()) return address_of(locate(expression));
  expression = expression->IgnoreParens();

  if (const auto* cast = dyn_cast<CastExpr>(expression)) return evaluate_cast(*cast);
  if (const auto* unary = dyn_cast<UnaryOperator>(expression)) return evaluate_unary(*unary);
  if (const auto* binary = dyn_cast<BinaryOperator>(expression)) return evaluate_binary(*binary);
  if (const auto* construction = dyn_cast<CXXConstructExpr>(expression))
    return construct(*construction, nullptr);
  if (const auto* full = dyn_cast<FullExpr>(expression)) return evaluate(full->getSubExpr());
  if (const auto* bound = dyn_cast<CXXBindTemporaryExpr>(expression)) return evaluate(bound->getSubExpr());
  if (const auto* omitted = dyn_cast<CXXDefaultArgExpr>(expression)) return evaluate(omitted->getExpr());
  if (const auto* preset = dyn_cast<CXXDefaultInitExpr>(expression)) return evaluate(preset->getExpr());
  if (isa<CXXThisExpr>(expression)) return address_of({.address = frames_.back().self});
  if (const auto* choice = dyn_cast<ConditionalOperator>(expression))
    return choose(*choice, [&](const Expr* side) { return evaluate(side); });
  if (const auto constant = constant_value(*expression)) return {Bits::exactly(*constant)};
  if (const auto* invocation = dyn_cast<CallExpr>(expression)) return call(*invocation);
  const auto* braces = dyn_cast<InitListExpr>(expression);
  if (braces != nullptr && braces->getNumInits() == 1 && braces->getType()->isScalarType()) {
    return evaluate(braces->getInit(0));
  }
  // The addresses in a launch's array of arguments are only read.
  if (braces != nullptr && braces->getType()->isArrayType() &&
      braces->getType()->getBaseElementTypeUnsafe()->isVoidPointerType())
    return {};
  if (braces != nullptr && braces->getType()->isRecordType()) {
    std::vector<Value> given;
    for (const Expr* member : braces->inits()) given.push_back(evaluate(member));
    Value object = object_made_of(braces->inits(), given);
    const RecordDecl* record = braces->getType()->getAsRecordDecl();
    // Bases and unnamed bit-fields would put the values out of step with the fields.
    if (std::ranges::distance(record->fields()) != std::ssize(given) ||
        parts_of(*record).size() != given.size())
      return object;
    Members members;
    for (const auto& [field, value] : llvm::zip(record->fields(), given)) members[field] = value;
    object.members = std::make_shared<const Members>(std::move(members));
    return object;
  }
  if (const auto* lambda = dyn_cast<LambdaExpr>(expression)) capture(*lambda);
  if (isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(expression)) return {};
  for (const Stmt* child : expression->children()) {
    isa_and_nonnull<Expr>(child) ? void(evaluate(cast<Expr>(child))) : execute(child);
  }
  return {};
}

}  // namespace check
