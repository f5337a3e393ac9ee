#include "check/flow/object_use.hpp"

#include "check/ast/syntax.hpp"

namespace check {

using namespace clang;

namespace {

ObjectUse use_through_pointer(const Expr& pointer, const ParentMap& parents) {
  const auto* conversion = dyn_cast_or_null<ImplicitCastExpr>(parents.getParentIgnoreParens(&pointer));
  const QualType target = (conversion != nullptr ? conversion : &pointer)->getType()->getPointeeType();
  return !target.isNull() && target.isConstQualified() ? ObjectUse::lent_const : ObjectUse::lent;
}

// As in `std::cin >> n` and `scanf("%d", &n)`, which keep no pointer to the number.
bool is_read_from_input(const Expr& object, const ParentMap& parents) {
  const Stmt* user = parents.getParent(&object);
  if (operand_of(UO_AddrOf, user) != nullptr)
    user = parents.getParentIgnoreParenCasts(const_cast<Stmt*>(user));
  const auto* call = dyn_cast_or_null<CallExpr>(user);
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr || !object.getType()->isArithmeticType()) return false;
  if (callee->isExternC())
    return llvm::is_contained({"scanf", "fscanf", "sscanf", "fread"}, callee_name(*call));
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  return method != nullptr && method->getParent()->isInStdNamespace() &&
         plain_name(*method->getParent()) == "basic_istream";
}

}  // namespace

ObjectUse use_of(const Expr& object, const ParentMap& parents) {
  if (is_read_from_input(object, parents)) return ObjectUse::updated;
  const Stmt* parent = parents.getParent(&object);
  if (isa_and_nonnull<ParenExpr>(parent) || field_named_by(parent) != nullptr)
    return use_of(*cast<Expr>(parent), parents);
  if (const auto* conversion = dyn_cast_or_null<ImplicitCastExpr>(parent)) {
    if (conversion->getCastKind() == CK_LValueToRValue) return ObjectUse::read;
    if (conversion->getCastKind() != CK_ArrayToPointerDecay) return use_of(*conversion, parents);
    const auto* element = dyn_cast_or_null<ArraySubscriptExpr>(parents.getParent(conversion));
    return element != nullptr ? use_of(*element, parents) : use_through_pointer(*conversion, parents);
  }
  if (const auto* operation = dyn_cast_or_null<BinaryOperator>(parent);
      operation != nullptr && operation->isAssignmentOp())
    return operation->isCompoundAssignmentOp() ? ObjectUse::updated : ObjectUse::written;
  if (const auto* operation = dyn_cast_or_null<UnaryOperator>(parent)) {
    if (operation->isIncrementDecrementOp()) return ObjectUse::updated;
    if (operation->getOpcode() == UO_AddrOf) return use_through_pointer(*operation, parents);
  }
  // `a < b ? a : b` is a reference to one of them.
  if (isa_and_nonnull<ConditionalOperator>(parent) && use_of(*cast<Expr>(parent), parents) == ObjectUse::read)
    return ObjectUse::read;
  if (as_plain_copy(parent) != nullptr) return ObjectUse::read;
  if (const CXXOperatorCallExpr* assignment = as_plain_assignment(parent))
    return assignment->getArg(0) == &object ? ObjectUse::written : ObjectUse::read;
  return object.getType().isConstQualified() ? ObjectUse::lent_const : ObjectUse::lent;
}

const CXXConstructExpr* as_plain_copy(const Stmt* statement) {
  const auto* copy = dyn_cast_or_null<CXXConstructExpr>(statement);
  const CXXConstructorDecl* callee = copy != nullptr ? copy->getConstructor() : nullptr;
  return callee != nullptr && callee->isCopyOrMoveConstructor() && callee->isTrivial() ? copy : nullptr;
}

const CXXOperatorCallExpr* as_plain_assignment(const Stmt* statement) {
  const auto* call = dyn_cast_or_null<CXXOperatorCallExpr>(statement);
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  return callee != nullptr && call->getOperator() == OO_Equal && callee->isTrivial() ? call : nullptr;
}

std::vector<const DeclRefExpr*> mentions_of(const VarDecl& variable, const Stmt* root) {
  std::vector<const DeclRefExpr*> mentions;
  for_each_statement(root, [&](const Stmt& statement) {
    if (variable_named_by(&statement) == &variable) mentions.push_back(cast<DeclRefExpr>(&statement));
  });
  return mentions;
}

bool may_change(const Stmt* root, const VarDecl& variable, const ParentMap& parents) {
  return llvm::any_of(mentions_of(variable, root), [&](const DeclRefExpr* mention) {
    const ObjectUse use = use_of(*mention, parents);
    return use != ObjectUse::read && use != ObjectUse::lent_const;
  });
}

bool is_private(const VarDecl& variable, const FunctionDecl& function, const ParentMap& parents) {
  if (!variable.hasLocalStorage() || variable.getType()->isReferenceType() || is_marked(variable, "shared") ||
      variable.getType().isVolatileQualified() || variable.getParentFunctionOrMethod() != &function)
    return false;
  // A capture by reference lends it too.
  return llvm::none_of(mentions_of(variable, function.getBody()), [&](const DeclRefExpr* mention) {
    return use_of(*mention, parents) == ObjectUse::lent;
  });
}

const ParentMap& ParentMaps::of(const FunctionDecl& function) {
  const auto [known, is_new] = known_.try_emplace(&function, function.getBody());
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function); constructor != nullptr && is_new) {
    for (const CXXCtorInitializer* initialiser : constructor->inits())
      known->second.addStmt(initialiser->getInit());
  }
  return known->second;
}

bool are_written_alike(const Expr& a, const Expr& b, const ASTContext& context) {
  llvm::FoldingSetNodeID first, second;
  a.IgnoreParenImpCasts()->Profile(first, context, true);
  b.IgnoreParenImpCasts()->Profile(second, context, true);
  return first == second;
}

llvm::SmallVector<DirectUse, 2> direct_uses_by(const Stmt& statement) {
  const auto* conversion = dyn_cast<CastExpr>(&statement);
  if (conversion != nullptr &&
      llvm::is_contained({CK_LValueToRValue, CK_LValueToRValueBitCast}, conversion->getCastKind()))
    return {{conversion->getSubExpr(), true, false}};
  if (const auto* operation = dyn_cast<BinaryOperator>(&statement);
      operation != nullptr && operation->isAssignmentOp())
    return {{operation->getLHS(), operation->isCompoundAssignmentOp(), true}};
  if (const auto* step = dyn_cast<UnaryOperator>(&statement);
      step != nullptr && step->isIncrementDecrementOp())
    return {{step->getSubExpr(), true, true}};
  if (const CXXOperatorCallExpr* assignment = as_plain_assignment(&statement))
    return {{assignment->getArg(1), true, false}, {assignment->getArg(0), false, true}};
  if (const CXXConstructExpr* copy = as_plain_copy(&statement)) return {{copy->getArg(0), true, false}};
  return {};
}

}  // namespace check
