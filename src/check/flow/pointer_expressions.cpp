#include "check/flow/pointer_reader.hpp"

namespace check {

using namespace clang;

namespace {

std::optional<std::uint64_t> constant_in(const Expr& expression, const ASTContext& context) {
  Expr::EvalResult result;
  if (expression.isValueDependent() || !expression.EvaluateAsInt(result, context)) return std::nullopt;
  return result.Val.getInt().extOrTrunc(64).getZExtValue();
}

std::uint64_t known_size(const ASTContext& context, QualType type) {
  const bool is_known = !type->isIncompleteType() && !type->isDependentType() && type->isConstantSizeType() &&
                        (!type->getBaseElementTypeUnsafe()->isRecordType() || record_of(type) != nullptr);
  return is_known ? context.getTypeSize(type) / 8 : 1;
}

QualType measured_type(const Expr* expression) {
  const auto* measure = dyn_cast<UnaryExprOrTypeTraitExpr>(expression->IgnoreParenImpCasts());
  return measure != nullptr && measure->getKind() == UETT_SizeOf ? measure->getTypeOfArgument() : QualType();
}

}  // namespace

Node PointerReader::value(const Expr* expression) {
  if (const auto* known = values_.find(expression); known != values_.end()) return known->second;
  const bool is_understood = !expression->getType().isNull() && !expression->containsErrors() &&
                             !expression->isTypeDependent() && !expression->hasPlaceholderType();
  const Node node = is_understood ? evaluate(*expression) : 0;
  return values_[expression] = node;
}

Node PointerReader::take(const Expr* expression) {
  taken_.insert(expression);
  return value(expression);
}

Node PointerReader::unknown(const Expr& expression, const std::string& source) {
  const QualType type = expression.getType();
  if (expression.isGLValue()) return outside(type, expression.getExprLoc(), source);
  if (type->isPointerType()) return outside(type->getPointeeType(), expression.getExprLoc(), source);
  if (!type->isIntegralOrEnumerationType()) return 0;
  return graph_.number(constant_in(expression, context_).value_or(1));
}

Node PointerReader::evaluate(const Expr& expression) {
  const SourceLocation place = expression.getExprLoc();
  if (const Expr* inner = wrapped_in(expression)) {
    walk(inner);
    return take(inner);
  }
  if (const auto* name = dyn_cast<DeclRefExpr>(&expression)) return named(*name->getDecl(), expression);
  if (const auto* cast = dyn_cast<CastExpr>(&expression)) return converted(*cast);
  if (const auto* operation = dyn_cast<UnaryOperator>(&expression)) return unary(*operation);
  if (const auto* operation = dyn_cast<BinaryOperator>(&expression)) return binary(*operation);
  if (const auto* call = dyn_cast<CallExpr>(&expression)) return called(*call);
  if (const auto* creation = dyn_cast<CXXNewExpr>(&expression)) return created(*creation);
  if (const auto* measure = dyn_cast<UnaryExprOrTypeTraitExpr>(&expression)) return measured(*measure);
  if (const auto* construction = dyn_cast<CXXConstructExpr>(&expression))
    return called(expression, construction->getConstructor(),
                  {construction->getArgs(), construction->getNumArgs()});
  if (const auto* member = dyn_cast<MemberExpr>(&expression)) {
    const QualType base = member->getBase()->getType();
    access(take(member->getBase()), member->isArrow() ? base->getPointeeType() : base, place);
    const Node address = named(*member->getMemberDecl(), expression);
    return expression.isGLValue() ? address : graph_.load(address);
  }
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(&expression))
    return stepped(take(element->getBase()), expression.getType(), value(element->getIdx()), expression);
  if (const auto* choice = dyn_cast<AbstractConditionalOperator>(&expression)) {
    const Node either = graph_.new_node();
    for (const Expr* branch : {choice->getTrueExpr(), choice->getFalseExpr()})
      graph_.flow(either, take(branch));
    return either;
  }
  if (const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(&expression)) {
    const Node address =
        made_at(expression, MemoryObject::Kind::variable, expression.getType(), "a temporary", 1);
    initialise(address, expression.getType(), temporary->getSubExpr());
    return address;
  }
  if (isa<InitListExpr, CXXParenListInitExpr>(expression)) {
    const auto* list = dyn_cast<InitListExpr>(&expression);
    const ArrayRef<Expr*> parts =
        list != nullptr ? list->inits() : cast<CXXParenListInitExpr>(expression).getInitExprs();
    if (expression.getType()->isRecordType()) {
      initialise_parts(expression, parts);
      return 0;
    }
    const Node any = graph_.new_node();
    for (const Expr* part : parts) graph_.flow(any, part != nullptr ? take(part) : 0);
    return any;
  }
  if (const auto* lambda = dyn_cast<LambdaExpr>(&expression)) {
    // The body names the variables that it captures, so only new ones need their values.
    for (const LambdaCapture& capture : lambda->captures()) {
      if (lambda->isInitCapture(&capture)) read_variable(*cast<VarDecl>(capture.getCapturedVar()));
    }
    if (!lambda->isGenericLambda()) functions_.insert(lambda->getCallOperator());
    return 0;
  }
  if (const auto* list = dyn_cast<CXXStdInitializerListExpr>(&expression)) {
    hand_over(*list->getSubExpr(), "'std::initializer_list'");
    return 0;
  }
  if (isa<VAArgExpr>(expression)) return outside(context_.VoidTy, place, "'va_arg'");
  if (const auto* deletion = dyn_cast<CXXDeleteExpr>(&expression)) {
    take(deletion->getArgument());
    return 0;
  }
  if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr, CXXNullPtrLiteralExpr>(expression)) return 0;
  // Each caller accesses the object as its class, which is all that `this` promises.
  return unknown(expression, isa<CXXThisExpr>(expression) ? "'this'" : "an expression that is not followed");
}

void PointerReader::initialise_parts(const Expr& list, ArrayRef<Expr*> parts) {
  const RecordDecl* record = record_of(list.getType());
  if (record == nullptr) return;
  if (record->isUnion()) {
    for (const Expr* part : parts) graph_.flow(raw_bytes_of(*record), take(part));
    return;
  }
  const auto* derived = dyn_cast<CXXRecordDecl>(record);
  parts =
      parts.drop_front(std::min<std::size_t>(derived != nullptr ? derived->getNumBases() : 0, parts.size()));
  for (const FieldDecl* member : record->fields()) {
    if (parts.empty() || member->isUnnamedBitField()) continue;
    initialise(graph_.address_of(field(*member)), member->getType(), parts.front());
    parts = parts.drop_front();
  }
}

Node PointerReader::named(const ValueDecl& declaration, const Expr& mention) {
  if (const auto* binding = dyn_cast<BindingDecl>(&declaration);
      binding != nullptr && binding->getBinding()) {
    if (const VarDecl* holder = binding->getHoldingVar()) read_variable(*holder);
    walk(binding->getBinding());
    return take(binding->getBinding());
  }
  if (const auto* function = dyn_cast<FunctionDecl>(&declaration)) {
    open(*function);
    if (program_.sources.is_in_project(function->getLocation()) && function->getBody(function) != nullptr)
      functions_.insert(function);
    return 0;
  }
  const auto* member = dyn_cast<FieldDecl>(&declaration);
  const auto* declared = dyn_cast<VarDecl>(&declaration);
  const bool is_followed = declared != nullptr && (program_.sources.is_users(*declared) ||
                                                   declared->hasLocalStorage() || declared->isImplicit());
  if (member == nullptr && !is_followed) return unknown(mention, "'" + declaration.getNameAsString() + "'");
  const Node address = graph_.address_of(member != nullptr ? field(*member) : variable(*declared));
  return declaration.getType()->isReferenceType() ? graph_.load(address) : address;
}

Node PointerReader::converted(const CastExpr& cast) {
  const Expr* operand = cast.getSubExpr();
  const QualType type = cast.getType(), from = operand->getType();
  const QualType target = cast.isGLValue() ? type : type->getPointeeType();
  switch (cast.getCastKind()) {
    case CK_LValueToRValue: {
      const Node address = take(operand);
      access(address, type, cast.getExprLoc());
      if (type->isPointerType()) return graph_.load(address);
      if (!type->isIntegralOrEnumerationType()) return 0;
      // Memory that is reached through a pointer may have been written as another type.
      const VarDecl* declared = variable_named_by(operand->IgnoreParens());
      const bool is_named = field_named_by(operand->IgnoreParens()) != nullptr ||
                            (declared != nullptr && !declared->getType()->isReferenceType());
      const Node loaded = graph_.load(address);
      if (!is_named) graph_.flow(loaded, graph_.number(1));
      return loaded;
    }
    case CK_NoOp:
    case CK_IntegralCast:
    case CK_ArrayToPointerDecay:
    case CK_FunctionToPointerDecay:
    case CK_UserDefinedConversion:
    case CK_ConstructorConversion: return take(operand);
    case CK_BaseToDerived:
      // Without a virtual function to need it, the object may never have been made as the derived class.
      if (target.isNull() || target->getAsCXXRecordDecl()->isPolymorphic()) break;
      [[fallthrough]];
    case CK_BitCast:
    case CK_LValueBitCast:
      if (target.isNull()) break;
      access(take(operand), target, cast.getBeginLoc(), PointerUse::Kind::cast);
      return take(operand);
    case CK_IntegralToPointer: {
      const Node address = outside(context_.VoidTy, cast.getExprLoc(), "an integer");
      access(address, target, cast.getBeginLoc(), PointerUse::Kind::cast);
      return address;
    }
    case CK_DerivedToBase:
    case CK_UncheckedDerivedToBase: {
      const QualType derived = from->isPointerType() ? from->getPointeeType() : from;
      access(take(operand), derived, cast.getExprLoc());
      const Node base = unknown(cast, "");
      if (const RecordDecl* record = record_of(derived)) graph_.store(base, raw_bytes_of(*record));
      return base;
    }
    case CK_NullToPointer:
    case CK_PointerToBoolean:
    case CK_ToVoid: take(operand); return cast.getCastKind() == CK_PointerToBoolean ? graph_.number(1) : 0;
    default: break;
  }
  return unknown(cast, "a conversion");
}

Node PointerReader::stepped(Node pointer, QualType type, Node count, const Expr& expression) {
  use({PointerUse::Kind::step, pointer, type_of(type)}, expression.getExprLoc());
  return graph_.advance(pointer, graph_.product(graph_.number(known_size(context_, type)),
                                                count != 0 ? count : graph_.number(1)));
}

Node PointerReader::unary(const UnaryOperator& operation) {
  const Expr* operand = operation.getSubExpr();
  if (operation.getOpcode() == UO_AddrOf || operation.getOpcode() == UO_Deref ||
      operation.getOpcode() == UO_Extension)
    return take(operand);
  if (!operation.isIncrementDecrementOp()) return unknown(operation, "an operator");
  const QualType type = operand->getType();
  const Node address = take(operand), old = graph_.load(address);
  access(address, type, operation.getExprLoc());
  if (!type->isPointerType()) use({PointerUse::Kind::count, old, type_of(type)}, operation.getExprLoc());
  graph_.store(address,
               type->isPointerType() ? stepped(old, type->getPointeeType(), 0, operation) : graph_.number(1));
  return operation.isGLValue() ? address : old;
}

// `left` is the left operand's value, which a compound assignment has had to load.
Node PointerReader::arithmetic(const BinaryOperator& operation, Node left) {
  const BinaryOperatorKind kind = operation.isCompoundAssignmentOp()
                                      ? BinaryOperator::getOpForCompoundAssignment(operation.getOpcode())
                                      : operation.getOpcode();
  const QualType type = operation.getType();
  const Expr* second = operation.getRHS();
  if (type->isPointerType()) {
    const bool is_second = second->getType()->isPointerType();
    const Node pointer = is_second ? take(second) : left;
    if (!is_second) take(operation.getLHS());
    return stepped(pointer, type->getPointeeType(), is_second ? left : value(second), operation);
  }
  if (!type->isIntegralOrEnumerationType()) return 0;
  const auto or_any = [&](Node integer) { return integer != 0 ? integer : graph_.number(1); };
  if (kind == BO_Mul) {
    take(operation.getLHS());
    return graph_.product(or_any(left), or_any(take(second)));
  }
  if (kind == BO_Add || kind == BO_Sub)
    return graph_.advance(graph_.advance(graph_.number(0), or_any(left)), or_any(value(second)));
  const std::optional<std::uint64_t> constant = constant_in(*second, context_);
  if (constant && kind == BO_And) return graph_.number(*constant);
  if (constant && kind == BO_Shl && *constant < 64) return graph_.number(std::uint64_t{1} << *constant);
  return graph_.number(constant_in(operation, context_).value_or(1));
}

Node PointerReader::binary(const BinaryOperator& operation) {
  const Expr *left = operation.getLHS(), *right = operation.getRHS();
  if (operation.isAssignmentOp()) {
    const Node address = take(left);
    access(address, left->getType(), operation.getExprLoc());
    const Node old = operation.isCompoundAssignmentOp() ? graph_.load(address) : 0;
    if (!left->getType()->isPointerType())
      use({PointerUse::Kind::count, old, type_of(left->getType())}, operation.getExprLoc());
    graph_.store(address, operation.isCompoundAssignmentOp() ? arithmetic(operation, old) : take(right));
    return operation.isGLValue() ? address : graph_.load(address);
  }
  const bool relates_pointers = left->getType()->isPointerType() && right->getType()->isPointerType();
  if (operation.isCommaOp() || relates_pointers) {
    if (operation.getOpcode() == BO_Sub)
      access(take(left), left->getType()->getPointeeType(), operation.getExprLoc());
    take(left);
    const Node second = take(right);
    return operation.isCommaOp() ? second : graph_.number(1);
  }
  // The length of an array, as in `sizeof all / sizeof all[0]`, does not depend on its element's size.
  const QualType whole = measured_type(left), part = measured_type(right);
  if (operation.getOpcode() == BO_Div && !whole.isNull() && !part.isNull() &&
      type_of(whole) == type_of(part)) {
    take(left);
    take(right);
  }
  return operation.isPtrMemOp() ? unknown(operation, "a pointer to a member")
                                : arithmetic(operation, value(left));
}

Node PointerReader::measured(const UnaryExprOrTypeTraitExpr& measure) {
  const Node plain = unknown(measure, "");
  const ObjectType* type = type_of(measure.getTypeOfArgument().getNonReferenceType());
  if (measure.getKind() != UETT_SizeOf || type->holds.empty()) return plain;
  return graph_.address_of(graph_.object("size of " + type->name, {MemoryObject::Kind::size, type}),
                           graph_[plain].begin()->second);
}

}  // namespace check
