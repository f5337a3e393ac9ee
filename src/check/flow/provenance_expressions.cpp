#include <llvm/Support/SaveAndRestore.h>

#include "check/flow/provenance_reader.hpp"

namespace check::provenance {

using namespace clang;

Temporary Reader::value(const Expr* expression) {
  if (expression == nullptr) return 0;
  const bool is_understood = !expression->getType().isNull() && !expression->containsErrors() &&
                             !expression->isTypeDependent() && !expression->hasPlaceholderType();
  const Temporary result = is_understood ? evaluate(*expression) : unknown(*expression);
  if (result != 0 && body_.runs_on_device)
    body_.routine.accesses.emplace(key_of(program_, *expression), result);
  return result;
}

Temporary Reader::unknown(const Expr& expression) {
  for (const Stmt* child : expression.children()) {
    const auto* operand = dyn_cast_or_null<Expr>(child);
    operand != nullptr ? hand_over(*operand, value(operand)) : walk(child);
  }
  return expression.isGLValue() || holds_pointers(expression.getType()) ? fresh(Step::Kind::outside) : 0;
}

Temporary Reader::evaluate(const Expr& expression) {
  const QualType type = expression.getType();
  if (expression.isPRValue() && type->isRecordType()) {
    const Temporary address =
        holds_pointers(type) || type.isDestructedType() != QualType::DK_none ? local() : 0;
    construct(address, expression);
    destroy(address, type);
    return address;
  }
  if (const Expr* inner = wrapped_in(expression)) return value(inner);
  if (const auto* name = dyn_cast<DeclRefExpr>(&expression)) {
    const ValueDecl& declared = *name->getDecl();
    const auto* variable = dyn_cast<VarDecl>(&declared);
    const bool is_stored =
        variable != nullptr && !variable->hasLocalStorage() && declared.getType()->isReferenceType();
    return is_stored ? load(named(declared)) : named(declared);
  }
  if (const auto* cast = dyn_cast<CastExpr>(&expression)) return converted(*cast);
  if (const auto* operation = dyn_cast<BinaryOperator>(&expression)) return binary(*operation);
  if (const auto* call = dyn_cast<CallExpr>(&expression)) return called(*call, 0);
  if (const auto* operation = dyn_cast<UnaryOperator>(&expression)) {
    const Temporary operand = value(operation->getSubExpr());
    if (operation->isIncrementDecrementOp() && !operation->isGLValue())
      return type->isPointerType() ? load(operand) : 0;
    return operation->isGLValue() || type->isPointerType() ? operand : 0;
  }
  if (const auto* member = dyn_cast<MemberExpr>(&expression)) {
    const Temporary object = value(member->getBase());
    const FieldDecl* declared = field_named_by(member);
    const Temporary address =
        declared != nullptr ? field(object, *declared) : named(*member->getMemberDecl());
    if (member->getMemberDecl()->getType()->isReferenceType()) return load(address);
    return member->isGLValue() ? address : type->isPointerType() ? load(address) : 0;
  }
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(&expression)) {
    value(element->getIdx());
    return value(element->getBase());
  }
  if (const auto* choice = dyn_cast<AbstractConditionalOperator>(&expression)) {
    value(choice->getCond());
    const Temporary one = value(choice->getTrueExpr()), other = value(choice->getFalseExpr());
    if (one == 0 || other == 0) return one + other;
    return add({Step::Kind::flow, add({Step::Kind::flow, body_.routine.temporaries++, one}), other});
  }
  if (const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(&expression)) {
    const Temporary address = local();
    build(address, type, temporary->getSubExpr());
    destroy(address, type);
    return address;
  }
  if (const auto* creation = dyn_cast<CXXNewExpr>(&expression)) {
    const FunctionDecl* allocator = creation->getOperatorNew();
    const bool is_plain =
        allocator != nullptr && allocator->isReplaceableGlobalAllocationFunction() && !allocator->isDefined();
    const bool is_placed = allocator != nullptr && allocator->isReservedGlobalPlacementOperator();
    const Temporary address = is_placed  ? value(creation->getPlacementArg(0))
                              : is_plain ? allocation(expression)
                                         : fresh(Step::Kind::outside);
    value(creation->getArraySize().value_or(nullptr));
    if (const Expr* initialiser = creation->getInitializer())
      build(address, initialiser->getType(), initialiser);
    destroy(address, creation->getAllocatedType());
    return address;
  }
  if (isa<CXXThisExpr>(expression)) return body_.self;
  if (const auto* deletion = dyn_cast<CXXDeleteExpr>(&expression)) value(deletion->getArgument());
  if (const auto* block = dyn_cast<StmtExpr>(&expression); block != nullptr && holds_pointers(type))
    escape(value(dyn_cast<Expr>(block->getSubStmt()->body_back())));
  if (isa<UnaryExprOrTypeTraitExpr, CXXDeleteExpr, ImplicitValueInitExpr, CXXScalarValueInitExpr,
          CXXNullPtrLiteralExpr>(expression) ||
      (isa<InitListExpr>(expression) && cast<InitListExpr>(expression).getNumInits() == 0))
    return 0;
  return unknown(expression);
}

Temporary Reader::named(const ValueDecl& declaration) {
  if (const auto known = body_.variables.find(&declaration); known != body_.variables.end())
    return known->second;
  if (const auto* binding = dyn_cast<BindingDecl>(&declaration)) return value(binding->getBinding());
  if (const auto* function = dyn_cast<FunctionDecl>(&declaration)) {
    // Its calls are found by following its address, which a pointer to a member does not allow.
    if (!isa<CXXMethodDecl>(function)) routines_.called.insert(symbol(*function));
    return fresh(Step::Kind::function, symbol(*function));
  }
  const auto* variable = dyn_cast<VarDecl>(&declaration);
  if (variable == nullptr) return 0;
  const Name word = name_in_scope(program_, *variable);
  Temporary address = 0;
  if (variable->hasLocalStorage()) {
    address = variable->isExceptionVariable() ? fresh(Step::Kind::outside) : local(word);
  } else if (variable->hasExternalStorage() && is_marked(*variable, "shared")) {
    address = fresh(Step::Kind::global, "dynamic shared memory", word);
  } else {
    address = fresh(Step::Kind::global, symbol_of(program_, *variable), word);
  }
  return body_.variables[&declaration] = address;
}

Temporary Reader::converted(const CastExpr& cast) {
  const Temporary operand = value(cast.getSubExpr());
  const auto target_of = [](const Expr& address) {
    return address.isGLValue() ? address.getType() : address.getType()->getPointeeType();
  };
  const QualType from = target_of(*cast.getSubExpr()), to = target_of(cast);
  switch (cast.getCastKind()) {
    case CK_LValueToRValue: return cast.getType()->isPointerType() ? load(operand) : 0;
    case CK_BitCast:
    case CK_LValueBitCast: {
      // Pointers that are read or written as anything else are lost from sight.
      const bool is_plain = from.isNull() || to.isNull() || from->isVoidType() || to->isVoidType() ||
                            (from->isPointerType() && to->isPointerType());
      if (is_plain || (!holds_pointers(from) && !holds_pointers(to))) return operand;
      escape(operand);
      if (holds_pointers(from) && holds_pointers(to)) {
        lay_open("", from);
        lay_open("", to);
      }
      return operand;
    }
    case CK_NullToPointer:
    case CK_PointerToBoolean:
    case CK_ToVoid: return 0;
    case CK_NoOp:
    case CK_ArrayToPointerDecay:
    case CK_FunctionToPointerDecay:
    case CK_UserDefinedConversion:
    case CK_DerivedToBase:
    case CK_UncheckedDerivedToBase:
    case CK_BaseToDerived:
    case CK_Dynamic: return operand;
    default: break;
  }
  hand_over(*cast.getSubExpr(), operand);
  return cast.isGLValue() || holds_pointers(cast.getType()) ? fresh(Step::Kind::outside) : 0;
}

Temporary Reader::binary(const BinaryOperator& operation) {
  if (operation.isPtrMemOp()) {
    const QualType object = operation.getLHS()->getType();
    lay_open("", object);
    return unknown(operation);
  }
  const Temporary right = value(operation.getRHS()), left = value(operation.getLHS());
  const bool is_pointer = operation.getType()->isPointerType();
  if (operation.isCommaOp()) return right;
  if (!operation.isAssignmentOp())
    return !is_pointer ? 0 : operation.getLHS()->getType()->isPointerType() ? left : right;
  if (operation.getOpcode() == BO_Assign) {
    if (is_pointer) store(left, right, false);
    // In C, a struct is assigned like a number.
    if (operation.getType()->isRecordType()) copy(left, right, operation.getType(), false);
  }
  return operation.isGLValue() ? left : is_pointer ? load(left) : 0;
}

// Makes a struct or an array in place, since its constructor may keep its address.
void Reader::construct(Temporary address, const Expr& expression) {
  const QualType type = expression.getType();
  const auto* cast = dyn_cast<CastExpr>(&expression);
  const auto* operation = dyn_cast<BinaryOperator>(&expression);
  if (type.isNull() || expression.containsErrors() || expression.isTypeDependent()) {
    unknown(expression);
    lay_open("", type);
    escape(address);
  } else if (expression.isGLValue()) {
    copy(address, value(&expression), type, true);
  } else if (const Expr* inner = wrapped_in(expression)) {
    construct(address, *inner);
  } else if (cast != nullptr && llvm::is_contained({CK_NoOp, CK_ConstructorConversion,
                                                    CK_UserDefinedConversion, CK_LValueToRValue},
                                                   cast->getCastKind())) {
    construct(address, *cast->getSubExpr());
  } else if (const auto* call = dyn_cast<CallExpr>(&expression)) {
    called(*call, address);
  } else if (const auto* made = dyn_cast<CXXConstructExpr>(&expression)) {
    called(expression, *made->getConstructor(), &expression, address, {made->getArgs(), made->getNumArgs()},
           0);
  } else if (const auto* list = dyn_cast<InitListExpr>(&expression)) {
    fill(address, expression, list->inits());
    if (list->hasArrayFiller()) fill(address, expression, const_cast<Expr*>(list->getArrayFiller()));
  } else if (const auto* lambda = dyn_cast<LambdaExpr>(&expression)) {
    for (const auto& [member, given] : llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits()))
      build(field(address, *member), member->getType(), given);
  } else if (const auto* choice = dyn_cast<ConditionalOperator>(&expression)) {
    value(choice->getCond());
    construct(address, *choice->getTrueExpr());
    construct(address, *choice->getFalseExpr());
  } else if (operation != nullptr) {
    copy(address, binary(*operation), type, true);
  } else if (const auto* elements = dyn_cast<ArrayInitLoopExpr>(&expression)) {
    build(address, elements->getSubExpr()->getType(), elements->getSubExpr());
  } else if (!isa<ImplicitValueInitExpr>(expression) && (unknown(expression) != 0)) {
    lay_open("", type);
    escape(address);
  }
}

void Reader::fill(Temporary address, const Expr& list, ArrayRef<Expr*> parts) {
  const RecordDecl* record = list.getType()->isRecordType() ? record_of(list.getType()) : nullptr;
  if (record == nullptr) {
    for (const Expr* part : parts) {
      if (part != nullptr) build(address, part->getType(), part);
    }
    return;
  }
  if (!is_followed(record)) {
    if (holds_pointers(list.getType())) escape(address);
    unknown(list);
    return;
  }
  const auto* derived = dyn_cast<CXXRecordDecl>(record);
  for (unsigned base = 0; derived != nullptr && base < derived->getNumBases() && !parts.empty(); ++base) {
    construct(address, *parts.front());
    parts = parts.drop_front();
  }
  for (const FieldDecl* member : record->fields()) {
    if (parts.empty() || member->isUnnamedBitField()) continue;
    const llvm::SaveAndRestore in_default(
        body_.self, isa_and_nonnull<CXXDefaultInitExpr>(parts.front()) ? address : body_.self);
    build(field(address, *member), member->getType(), parts.front());
    parts = parts.drop_front();
  }
}

}  // namespace check::provenance
