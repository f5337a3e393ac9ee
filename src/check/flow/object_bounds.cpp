#include "check/flow/object_bounds.hpp"

#include "check/flow/known_functions.hpp"
#include "check/flow/object_use.hpp"
#include "check/flow/ranges.hpp"

namespace check {

using namespace clang;

namespace {

constexpr int deepest_lending = 5;

bool is_within_size_of(QualType inner, QualType outer, const ASTContext& context) {
  return !inner->isIncompleteType() && !outer->isIncompleteType() &&
         context.getTypeSize(inner) <= context.getTypeSize(outer);
}

// As in cudaMemcpy(&mass, &bodies[i].mass, sizeof mass, ...).
bool spans_only(const Invocation& call, const Expr& address, const ASTContext& context) {
  const KnownFunction* known = known_function(plain_name(*call.callee));
  const QualType object = address.IgnoreParenCasts()->getType()->getPointeeType();
  if (known == nullptr || object.isNull() || object->isIncompleteType() ||
      (known->role != KnownFunction::Role::copies && known->role != KnownFunction::Role::spans))
    return false;
  const auto bytes = constant_value(call.arguments[known->size_argument], context);
  return bytes && *bytes <= static_cast<double>(context.getTypeSizeInChars(object).getQuantity());
}

}  // namespace

const ParmVarDecl* Invocation::parameter_for(const Expr& argument) const {
  const auto index = static_cast<unsigned>(llvm::find(arguments, &argument) - arguments.begin());
  return callee != nullptr && index < arguments.size() && index < callee->getNumParams()
             ? callee->getParamDecl(index)
             : nullptr;
}

std::optional<Invocation> invocation_in(const Stmt* statement) {
  if (const auto* made = dyn_cast_or_null<CXXConstructExpr>(statement))
    return Invocation{made->getConstructor(), {made->getArgs(), made->getNumArgs()}};
  const auto* call = dyn_cast_or_null<CallExpr>(statement);
  if (call == nullptr) return std::nullopt;
  const bool has_object =
      isa<CXXOperatorCallExpr>(call) && isa_and_nonnull<CXXMethodDecl>(call->getDirectCallee());
  return Invocation{
      call->getDirectCallee(),
      ArrayRef<const Expr*>(call->getArgs(), call->getNumArgs()).drop_front(has_object ? 1 : 0)};
}

const VarDecl* initialised_by(const Expr& value, const ParentMap& parents) {
  const auto* declarations = dyn_cast_or_null<DeclStmt>(parents.getParent(&value));
  if (declarations == nullptr) return nullptr;
  for (const Decl* declaration : declarations->decls()) {
    const auto* variable = dyn_cast<VarDecl>(declaration);
    if (variable != nullptr && variable->getInit() == &value) return variable;
  }
  return nullptr;
}

bool ObjectBounds::holds_for_name(const VarDecl& variable, const FunctionDecl& function, int depth) {
  if (depth > deepest_lending || isa<DecompositionDecl>(variable)) return false;
  std::vector<const DeclRefExpr*> mentions = mentions_of(variable, function.getBody());
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
    for (const CXXCtorInitializer* initialiser : constructor->inits())
      llvm::append_range(mentions, mentions_of(variable, initialiser->getInit()));
  }
  return llvm::all_of(mentions, [&](const DeclRefExpr* mention) {
    return variable.getType()->isReferenceType() ? holds_for_object(*mention, function, depth + 1)
                                                 : holds_for_pointer(*mention, function, depth + 1);
  });
}

bool ObjectBounds::holds_for_argument(const Invocation& call, const Expr& argument, int depth) {
  const ParmVarDecl* parameter = call.parameter_for(argument);
  if (parameter == nullptr) return false;
  const QualType type = parameter->getType();
  if (!program_.sources.is_in_project(call.callee->getLocation())) {
    static const llvm::Regex takes_one("^(atomic[A-Z]|__ld[a-z]+$|__st[a-z]+$|_*sincos|modf|frexp|curand)");
    return type->isReferenceType()
               ? plain_name(*call.callee) != "addressof"
               : takes_one.match(plain_name(*call.callee)) || spans_only(call, argument, program_.context);
  }
  // A struct's functions may treat its own fields as an array, which leaves them within it.
  if (type->isReferenceType() && type->getPointeeType()->isRecordType()) return true;
  const FunctionDecl* definition = nullptr;
  const auto* method = dyn_cast<CXXMethodDecl>(call.callee);
  return (method == nullptr || !method->isVirtual()) && call.callee->getBody(definition) != nullptr &&
         holds_for_name(*definition->getParamDecl(parameter->getFunctionScopeIndex()), *definition, depth);
}

// Each file that calls an inline function sees its body, and so asks this of its own calls.
bool ObjectBounds::holds_for_result(const FunctionDecl& function, int depth) {
  if (depth > deepest_lending || program_.address_taken.contains(function.getCanonicalDecl()) ||
      (function.isExternallyVisible() && !function.isInlined() && !function.isTemplateInstantiation()))
    return false;
  return llvm::all_of(program_.calls, [&](const auto& call) {
    return !declaresSameEntity(call.node->getDirectCallee(), &function) ||
           (call.function != nullptr && holds_for_object(*call.node, *call.function, depth + 1));
  });
}

bool ObjectBounds::holds_for_object(const Expr& lvalue, const FunctionDecl& function, int depth) {
  const ParentMap& parents = parents_in(function);
  const Stmt* parent = parents.getParent(&lvalue);
  if (parent == nullptr) return false;
  const auto* outer = dyn_cast<Expr>(parent);
  const auto holds_for_outer = [&] {
    return !outer->isGLValue() || holds_for_object(*outer, function, depth);
  };
  if (const VarDecl* reference = initialised_by(lvalue, parents))
    return holds_for_name(*reference, function, depth);
  if (isa<ReturnStmt>(parent)) return holds_for_result(function, depth);
  if (outer == nullptr) return !isa<AsmStmt>(parent) || lvalue.getType()->isScalarType();
  if (operand_of(UO_AddrOf, parent) != nullptr) return holds_for_pointer(*outer, function, depth);
  if (const auto* conversion = dyn_cast<CastExpr>(parent)) {
    if (conversion->getCastKind() == CK_ArrayToPointerDecay) {
      const auto* element = dyn_cast_or_null<ArraySubscriptExpr>(parents.getParent(conversion));
      return element != nullptr && holds_for_object(*element, function, depth);
    }
    return !outer->isGLValue() ||
           (is_within_size_of(outer->getType(), lvalue.getType(), program_.context) && holds_for_outer());
  }
  if (const auto call = invocation_in(parent)) {
    const bool is_object = !llvm::is_contained(call->arguments, &lvalue);
    return is_object || call->callee == nullptr
               ? is_object
               : call->callee->isTrivial() || holds_for_argument(*call, lvalue, depth);
  }
  return isa<ParenExpr, FullExpr, MemberExpr, UnaryOperator, BinaryOperator, ConditionalOperator, LambdaExpr>(
             parent) &&
         holds_for_outer();
}

bool ObjectBounds::holds_for_pointer(const Expr& pointer, const FunctionDecl& function, int depth) {
  const ParentMap& parents = parents_in(function);
  const Stmt* parent = parents.getParent(&pointer);
  if (parent == nullptr) return false;
  if (const VarDecl* copy = initialised_by(pointer, parents))
    return copy->getType()->isPointerType() && holds_for_name(*copy, function, depth);
  if (isa<ParenExpr>(parent)) return holds_for_pointer(*cast<Expr>(parent), function, depth);
  if (const auto* conversion = dyn_cast<CastExpr>(parent)) {
    const QualType from = pointer.getType()->getPointeeType(), to = conversion->getType()->getPointeeType();
    if (conversion->getCastKind() == CK_PointerToBoolean) return true;
    return !to.isNull() && (to.isConstQualified() || !from.isConstQualified()) &&
           (to->isVoidType() || is_within_size_of(to, from, program_.context)) &&
           holds_for_pointer(*conversion, function, depth);
  }
  if (operand_of(UO_Deref, parent) != nullptr || isa<MemberExpr>(parent))
    return !cast<Expr>(parent)->isGLValue() || holds_for_object(*cast<Expr>(parent), function, depth);
  const auto call = invocation_in(parent);
  return call && holds_for_argument(*call, pointer, depth);
}

}  // namespace check
