#include "check/execution/interpreter.hpp"

namespace check {

using namespace clang;

namespace {

LowBits truth(std::optional<bool> value) { return value ? LowBits::exactly(*value ? 1 : 0) : LowBits(); }

std::optional<bool> negated(std::optional<bool> value) {
  return value ? std::optional(!*value) : std::nullopt;
}

std::optional<bool> is_less(LowBits a, LowBits b, bool is_signed) {
  if (!a.exact() || !b.exact()) return std::nullopt;
  if (is_signed) return *a.exact() < *b.exact();
  return static_cast<std::uint64_t>(*a.exact()) < static_cast<std::uint64_t>(*b.exact());
}

LowBits divide(BinaryOperatorKind kind, LowBits a, LowBits b, bool is_signed) {
  if (b.exact().value_or(0) <= 0) return {};
  const std::int64_t divisor = *b.exact();
  if (a.exact() && (is_signed || *a.exact() >= 0)) {
    return LowBits::exactly(kind == BO_Div ? *a.exact() / divisor : *a.exact() % divisor);
  }
  const auto remainder = a.remainder(static_cast<std::uint64_t>(divisor));
  if (kind != BO_Rem || !remainder) return {};
  // A signed remainder may be negative, so only its low bits are known.
  const auto bits = static_cast<unsigned>(std::countr_zero(static_cast<std::uint64_t>(divisor)));
  return {*remainder, is_signed && *remainder != 0 ? bits : 64};
}

LowBits shift(BinaryOperatorKind kind, LowBits a, LowBits b, bool is_signed) {
  const std::int64_t count = b.exact().value_or(-1);
  if (count < 0 || count > 63 || (!is_signed && a.exact().value_or(0) < 0)) return {};
  return kind == BO_Shl ? a * LowBits(std::uint64_t{1} << count, 64)
                        : a.shifted_right(static_cast<unsigned>(count));
}

LowBits compute(BinaryOperatorKind kind, LowBits a, LowBits b, bool is_signed) {
  switch (kind) {
    case BO_Add: return a + b;
    case BO_Sub: return a - b;
    case BO_Mul: return a * b;
    case BO_And: return a & b;
    case BO_Or: return a | b;
    case BO_Xor: return a ^ b;
    case BO_Div:
    case BO_Rem: return divide(kind, a, b, is_signed);
    case BO_Shl:
    case BO_Shr: return shift(kind, a, b, is_signed);
    case BO_NE: return truth((a - b).is_nonzero());
    case BO_EQ: return truth(negated((a - b).is_nonzero()));
    case BO_LT: return truth(is_less(a, b, is_signed));
    case BO_GT: return truth(is_less(b, a, is_signed));
    case BO_GE: return truth(negated(is_less(a, b, is_signed)));
    case BO_LE: return truth(negated(is_less(b, a, is_signed)));
    default: return {};
  }
}

}  // namespace

Value Interpreter::either_value(const Value& a, const Value& b) {
  return {either(a.bits, b.bits), a.space == b.space ? a.space : Space::unknown,
          a.assumed_base || b.assumed_base, a.widening == b.widening ? a.widening : Widening()};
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

LowBits Interpreter::size_of(QualType type) const {
  if (type->isVoidType()) return LowBits::exactly(1);
  if (type->isIncompleteType() || type->isDependentType() || !type->isConstantSizeType()) return {};
  return LowBits::exactly(program_.context.getTypeSizeInChars(type).getQuantity());
}

Value Interpreter::as_type(Value value, QualType type) const {
  if (type->isPointerType() || type->isRecordType()) return value;
  if (!type->isIntegralOrEnumerationType() || type->isDependentType()) return {};
  value.bits =
      value.bits.converted(program_.context.getIntWidth(type), type->isSignedIntegerOrEnumerationType());
  value.widening = {};
  return value;
}

Value Interpreter::arithmetic(BinaryOperatorKind kind, const Value& left, QualType left_type,
                              const Value& right, QualType right_type) const {
  if (left_type->isPointerType() && right_type->isPointerType() && kind == BO_Sub) return {};
  if (right_type->isPointerType() && kind == BO_Add)
    return arithmetic(kind, right, right_type, left, left_type);
  Value result = left;
  if (left_type->isPointerType() && (kind == BO_Add || kind == BO_Sub)) {
    result.bits = compute(kind, left.bits, right.bits * size_of(left_type->getPointeeType()), true);
    return result;
  }
  result.bits = compute(kind, left.bits, right.bits, left_type->isSignedIntegerOrEnumerationType());
  result.assumed_base = left.assumed_base || right.assumed_base;
  return result;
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
    pointer.widening = {written, needed, pointer.bits.remainder(needed)};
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
    case UO_Minus: value.bits = LowBits::exactly(0) - value.bits; break;
    case UO_Not: value.bits = ~value.bits; break;
    case UO_LNot: value.bits = truth(negated(value.bits.is_nonzero())); break;
    default: break;
  }
  return as_type(value, operation.getType());
}

Value Interpreter::evaluate_binary(const BinaryOperator& operation) {
  if (operation.isLogicalOp()) {
    std::optional<LowBits> result;
    const auto yields = [&](bool value) { result = result ? LowBits() : truth(value); };
    branch(&operation, [&] { yields(true); }, [&] { yields(false); });
    return {result.value_or(LowBits())};
  }
  const Value left = evaluate(operation.getLHS());
  const Value right = evaluate(operation.getRHS());
  if (operation.isCommaOp()) return right;
  return as_type(arithmetic(operation.getOpcode(), left, operation.getLHS()->getType(), right,
                            operation.getRHS()->getType()),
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
  if (const auto* omitted = dyn_cast<CXXDefaultArgExpr>(expression)) return evaluate(omitted->getExpr());
  if (isa<CXXThisExpr>(expression)) return frames_.back().self;
  if (const auto* choice = dyn_cast<ConditionalOperator>(expression))
    return choose(*choice, [&](const Expr* side) { return evaluate(side); });
  Expr::EvalResult constant;
  if (expression->getType()->isIntegralOrEnumerationType() && !expression->isValueDependent() &&
      expression->EvaluateAsInt(constant, program_.context)) {
    return {LowBits::exactly(constant.Val.getInt().extOrTrunc(64).getSExtValue())};
  }
  if (const auto* invocation = dyn_cast<CallExpr>(expression)) return call(*invocation);
  const auto* braces = dyn_cast<InitListExpr>(expression);
  if (braces != nullptr && braces->getNumInits() == 1 && braces->getType()->isScalarType()) {
    return evaluate(braces->getInit(0));
  }
  if (const auto* lambda = dyn_cast<LambdaExpr>(expression)) capture(*lambda);
  if (isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(expression)) return {};
  for (const Stmt* child : expression->children()) {
    isa_and_nonnull<Expr>(child) ? void(evaluate(cast<Expr>(child))) : execute(child);
  }
  return {};
}

}  // namespace check
