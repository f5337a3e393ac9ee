#include "check/flow/outside_functions.hpp"

#include "check/flow/evaluator.hpp"
#include "check/flow/memory_uses.hpp"
#include "check/flow/switched_formulas.hpp"
#include "check/flow/symbols.hpp"

namespace check {

using namespace clang;

namespace {

// A caller takes it that nothing is written through a pointer or a reference to const.
bool stays_within_arguments(const MemoryUse& use, const FunctionDecl& function) {
  if (use.atomic != nullptr || use.access.function != &function) return false;
  if (isa<CXXThisExpr>(stem_of(*use.access.expression)))
    return !use.writes || !cast<CXXMethodDecl>(function).isConst();
  const VarDecl* base = base_of(use.access);
  if (base == nullptr || !base->hasLocalStorage() || is_marked(*base, "shared")) return false;
  const QualType target = base->getType()->getPointeeType();
  return !use.writes || target.isNull() || !target.isConstQualified();
}

bool prints_or_asks_for_its_thread(const Program& program, const FunctionDecl* function) {
  return holds_statement(function->getBody(), [&](const Stmt& part) {
    const FunctionDecl* callee = function_used_by(part);
    if (callee != nullptr && may_print_in_some_build(program, *callee)) return true;
    const VarDecl* variable = variable_named_by(&part);
    return variable != nullptr ? llvm::is_contained(coordinate_names, plain_name(*variable))
                               : isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(part) ||
                                     (isa<CallExpr>(part) && callee_name(cast<CallExpr>(part)) == "printf");
  });
}

bool has_initialisers(const FunctionDecl* function) {
  const auto* constructor = dyn_cast<CXXConstructorDecl>(function);
  return constructor != nullptr && llvm::any_of(constructor->inits(), [](const CXXCtorInitializer* each) {
           const Expr* value = each->getInit()->IgnoreParenImpCasts();
           return !isa_and_nonnull<ParmVarDecl>(variable_named_by(value)) &&
                  !isa<IntegerLiteral, FloatingLiteral>(value);
         });
}

}  // namespace

void OutsideFunctions::add(const Program& program) {
  for (const FunctionDecl* function : program.functions) {
    if (!function->doesThisDeclarationHaveABody() || !function->isExternallyVisible() ||
        function->isInlined() || function->isTemplated() || !is_marked(*function, "device"))
      continue;
    MemoryUses uses =
        memory_uses_in(program, *function, *function->getBody(), OtherFiles::use_only_arguments);
    uses.helpers.insert(function);
    Function& known = by_symbol_[symbol_of(program, *function)];
    known.strays |=
        !uses.not_understood.empty() || uses.waits.isValid() || uses.orders.isValid() ||
        llvm::any_of(uses.helpers, std::bind_front(prints_or_asks_for_its_thread, std::cref(program))) ||
        llvm::any_of(uses.helpers, has_initialisers) ||
        !llvm::all_of(uses.all, [&](const auto& use) { return stays_within_arguments(use, *function); });
    for (const auto& [callee, place] : uses.elsewhere) known.callees.insert(symbol_of(program, *callee));
  }
}

bool OutsideFunctions::keeps_to_arguments(const std::string& symbol) const {
  std::set<std::string> seen;
  for (std::vector<std::string> left{symbol}; !left.empty();) {
    const auto found = by_symbol_.find(left.back());
    left.pop_back();
    if (found == by_symbol_.end() || found->second.strays) return false;
    if (seen.insert(found->first).second) llvm::append_range(left, found->second.callees);
  }
  return true;
}

}  // namespace check
