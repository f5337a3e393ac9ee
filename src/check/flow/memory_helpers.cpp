#include "check/flow/memory_helpers.hpp"

#include "check/flow/effects.hpp"
#include "check/flow/history.hpp"
#include "check/flow/object_bounds.hpp"
#include "check/flow/object_use.hpp"

namespace check {

using namespace clang;

namespace {

enum class HelperUse { allocates, reads, writes, frees, returns, other };

constexpr int deepest_helper = 4;

const FunctionDecl* readable_helper(const Program& program, const FunctionDecl& function, int depth) {
  const FunctionDecl* definition = nullptr;
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  const bool is_readable = depth < deepest_helper && function.getBody(definition) != nullptr &&
                           !is_kernel(function) && (method == nullptr || !method->isVirtual()) &&
                           program.sources.is_in_project(definition->getLocation()) &&
                           !may_hide_code(program, definition->getSourceRange());
  return is_readable ? definition : nullptr;
}

bool is_null_constant(const Expr& value, const Program& program) {
  return value.isNullPointerConstant(program.context, Expr::NPC_ValueDependentIsNotNull) !=
             Expr::NPCK_NotNull ||
         value.IgnoreParenImpCasts()->getType()->isNullPtrType();
}

std::set<HelperUse> helper_uses_of(const Program& program, const VarDecl& pointer,
                                   const FunctionDecl& function, int depth) {
  const ParentMap parents(function.getBody());
  std::set<HelperUse> uses;
  for (const Expr* value : mentions_of(pointer, function.getBody())) {
    // A pointer to the pointer is its address already.
    bool is_address =
        pointer.getType()->isPointerType() && pointer.getType()->getPointeeType()->isPointerType();
    const Stmt* parent = parents.getParent(value);
    for (; isa<ParenExpr, CastExpr>(parent) || operand_of(UO_AddrOf, parent) != nullptr ||
           (is_address && operand_of(UO_Deref, parent) != nullptr);
         parent = parents.getParent(value)) {
      if (isa<UnaryOperator>(parent)) is_address = operand_of(UO_AddrOf, parent) != nullptr;
      value = cast<Expr>(parent);
    }
    const auto* test = dyn_cast<BinaryOperator>(parent);
    if (value->getType()->isBooleanType() || (test != nullptr && test->isEqualityOp())) continue;
    const auto call = invocation_in(parent);
    const ParmVarDecl* parameter = call ? call->parameter_for(*value) : nullptr;
    const FunctionDecl* helper = parameter != nullptr && !is_address && parameter->getType()->isPointerType()
                                     ? readable_helper(program, *call->callee, depth)
                                     : nullptr;
    const StringRef name = parameter != nullptr && !program.sources.is_in_project(call->callee->getLocation())
                               ? plain_name(*call->callee)
                               : "";
    if (helper != nullptr) {
      std::set<HelperUse> inner = helper_uses_of(
          program, *helper->getParamDecl(parameter->getFunctionScopeIndex()), *helper, depth + 1);
      if (inner.contains(HelperUse::returns)) inner.insert(HelperUse::other);
      uses.merge(inner);
    } else if (is_address) {
      uses.insert(name == "cudaMalloc" || name == "cudaMallocManaged" ? HelperUse::allocates
                                                                      : HelperUse::other);
    } else {
      uses.insert(name == "cudaMemcpy" || name == "cudaMemset"
                      ? (value == call->arguments.front() ? HelperUse::writes : HelperUse::reads)
                  : name == "cudaFree"      ? HelperUse::frees
                  : isa<ReturnStmt>(parent) ? HelperUse::returns
                                            : HelperUse::other);
    }
  }
  return uses;
}

bool only_returns_new_memory(const Program& program, const FunctionDecl& function, int depth);

bool is_new_memory(const Program& program, const Expr& given, const FunctionDecl& function, int depth) {
  const Expr* value = given.IgnoreParenCasts();
  if (is_null_constant(*value, program)) return true;
  if (const auto* call = dyn_cast<CallExpr>(value))
    return call->getDirectCallee() != nullptr &&
           only_returns_new_memory(program, *call->getDirectCallee(), depth + 1);
  const VarDecl* local = variable_named_by(value);
  if (local == nullptr || depth >= deepest_helper || !local->isLocalVarDecl() || !local->hasLocalStorage() ||
      !local->getType()->isPointerType() ||
      (local->hasInit() && !is_new_memory(program, *local->getInit(), function, depth + 1)))
    return false;
  const std::set<HelperUse> uses = helper_uses_of(program, *local, function, depth);
  return !uses.contains(HelperUse::other) && (local->hasInit() || uses.contains(HelperUse::allocates));
}

bool only_returns_new_memory(const Program& program, const FunctionDecl& function, int depth) {
  const FunctionDecl* helper = readable_helper(program, function, depth);
  return helper != nullptr && helper->getReturnType()->isPointerType() &&
         !holds_statement(helper->getBody(), [&](const Stmt& part) {
           const auto* exit = dyn_cast<ReturnStmt>(&part);
           return isa<LambdaExpr>(part) ||
                  (exit != nullptr && !is_new_memory(program, *exit->getRetValue(), *helper, depth));
         });
}

}  // namespace

bool returns_new_memory(const Program& program, const FunctionDecl& function) {
  return only_returns_new_memory(program, function, 0);
}

bool allocates_through(const Program& program, const FunctionDecl& function, unsigned parameter) {
  const FunctionDecl* helper = readable_helper(program, function, 0);
  if (helper == nullptr || isa<CXXConstructorDecl>(helper)) return false;
  const ParmVarDecl& pointer = *helper->getParamDecl(parameter);
  std::set<HelperUse> uses = helper_uses_of(program, pointer, *helper, 0);
  uses.erase(HelperUse::writes);
  if (uses != std::set{HelperUse::allocates}) return false;
  // The helper is given a null pointer, so it must allocate before it does anything else with that.
  const ParentMap parents(helper->getBody());
  const Stmt* first = mentions_of(pointer, helper->getBody()).front();
  const auto may_skip = [](const Earlier& earlier) {
    return earlier.kind == Earlier::Kind::held || earlier.kind == Earlier::Kind::failed ||
           (earlier.kind == Earlier::Kind::loops
                ? !isa<DoStmt>(earlier.statement)
                : holds_statement(earlier.statement, [](const Stmt& part) { return isa<ReturnStmt>(part); }));
  };
  const bool is_always_run = llvm::none_of(history_of(*first, parents), may_skip);
  while (first != nullptr && !isa<CallExpr>(first)) first = parents.getParent(first);
  return is_always_run && first != nullptr && callee_name(*cast<CallExpr>(first)).starts_with("cudaMalloc");
}

HelperRole role_of(const Program& program, const FunctionDecl& function, unsigned parameter) {
  const FunctionDecl* helper = readable_helper(program, function, 0);
  if (helper == nullptr || isa<CXXConstructorDecl>(helper) ||
      !helper->getParamDecl(parameter)->getType()->isPointerType())
    return HelperRole::none;
  std::set<HelperUse> uses = helper_uses_of(program, *helper->getParamDecl(parameter), *helper, 0);
  if (uses == std::set{HelperUse::frees}) return HelperRole::frees;
  const bool reads = uses.erase(HelperUse::reads) != 0, writes = uses.erase(HelperUse::writes) != 0;
  return !uses.empty() ? HelperRole::none
         : writes      ? HelperRole::writes
         : reads       ? HelperRole::reads
                       : HelperRole::none;
}

bool may_find_arrays_of(const Program& program, const FunctionDecl& function, QualType element) {
  llvm::SetVector<const FunctionDecl*> reached;
  reached.insert(&function);
  const auto may_find_one = [&](const Stmt& part) {
    const auto* call = dyn_cast<CallExpr>(&part);
    if (call != nullptr && (is_launch(*call) || call->getDirectCallee() == nullptr)) return true;
    const FunctionDecl* callee = function_used_by(part);
    if (callee != nullptr && !callee->isImplicit() && program.sources.is_users(*callee))
      reached.insert(callee);
    const VarDecl* variable = variable_named_by(&part);
    if (!isa<MemberExpr>(part) && (variable == nullptr || variable->hasLocalStorage())) return false;
    QualType type = program.context.getBaseElementType(cast<Expr>(part).getType());
    const bool is_pointer = type->isPointerType();
    while (type->isPointerType()) type = type->getPointeeType();
    return is_pointer && program.context.hasSameUnqualifiedType(type, element);
  };
  for (std::size_t i = 0; i < reached.size(); ++i) {
    const Stmt* body = reached[i]->getBody();
    if (body == nullptr ? !reached[i]->isDefaulted() : holds_statement(body, may_find_one)) return true;
  }
  return false;
}

}  // namespace check
