#include "check/edits/object_use.hpp"
#include "check/edits/places.hpp"
#include "check/edits/planners.hpp"

namespace check {

using namespace clang;

namespace {

bool is_variable_of(const Program& program, const Fix& fix, const VarDecl& variable) {
  return plain_name(variable) == fix.variable &&
         covers_any(program, variable.getSourceRange(), fix.definition);
}

// The first mention of a variable, in any function, that `is_harmless` turns down.
const Stmt* first_harmful_use(const Program& program, const VarDecl& variable,
                              llvm::function_ref<bool(const DeclRefExpr&, const ParentMap&)> is_harmless) {
  const Stmt* found = nullptr;
  for (const FunctionDecl* function : program.functions) {
    const DeclContext* owner = variable.getParentFunctionOrMethod();
    if (!function->doesThisDeclarationHaveABody() || (owner != nullptr && owner != function)) continue;
    const ParentMap parents(function->getBody());
    for_each_statement(function->getBody(), [&](const Stmt& statement) {
      const auto* name = dyn_cast<DeclRefExpr>(&statement);
      if (found == nullptr && name != nullptr && name->getDecl() == &variable && !is_harmless(*name, parents))
        found = name;
    });
  }
  return found;
}

// Only then does the compiler alone know how long a row is.
bool names_one_element(const DeclRefExpr& array, const ParentMap& parents) {
  const Expr* element = &array;
  while (element->getType()->isArrayType()) {
    element = dyn_cast_or_null<ArraySubscriptExpr>(
        parents.getParentIgnoreParenImpCasts(const_cast<Expr*>(element)));
    if (element == nullptr) return false;
  }
  const Stmt* parent = parents.getParentIgnoreParens(element);
  if (const auto* cast = dyn_cast_or_null<CastExpr>(parent)) return cast->getCastKind() != CK_LValueBitCast;
  if (operand_of(UO_AddrOf, parent) == nullptr) return true;
  const auto* call = dyn_cast_or_null<CallExpr>(parents.getParentIgnoreParens(parent));
  return call != nullptr && callee_name(*call).starts_with("atomic");
}

Repair row_padding(const Program& program, const VarDecl& tile, std::uint64_t elements) {
  if (tile.hasExternalStorage())
    return {.obstacle = "its size is given at the launch, and would have to grow too"};
  ArrayTypeLoc row;
  for (auto level = tile.getTypeSourceInfo()->getTypeLoc().getAsAdjusted<ArrayTypeLoc>(); level;
       level = level.getElementLoc().getAsAdjusted<ArrayTypeLoc>())
    row = level;
  if (!row || row.getSizeExpr() == nullptr || row.getElementLoc().getType()->isArrayType() ||
      !is_written_out(row.getBracketsRange()))
    return {.obstacle = "the length of its rows comes from a macro or a typedef"};
  if (const Stmt* use = first_harmful_use(program, tile, names_one_element)) {
    return {.obstacle = program.place_name(use->getBeginLoc()) +
                        " takes its address or size, and may count on the length of its rows"};
  }
  const Expr* length = row.getSizeExpr()->IgnoreImplicit();
  const auto* operation = dyn_cast<BinaryOperator>(length);
  const bool binds_loosely =
      isa<ConditionalOperator>(length) ||
      (operation != nullptr && !operation->isAdditiveOp() && !operation->isMultiplicativeOp());
  Repair repair{
      {program.edit(row.getRBracketLoc(), 0, fmt::format("{} + {}", binds_loosely ? ")" : "", elements))}};
  if (binds_loosely) repair.edits.insert(program.edit(row.getLBracketLoc().getLocWithOffset(1), 0, "("));
  return repair;
}

Repair grid_constant(const Program& program, const FunctionDecl& kernel, const ParmVarDecl& parameter) {
  const auto leaves_alone = [](const DeclRefExpr& name, const ParentMap& parents) {
    const ObjectUse use = use_of(name, parents);
    return use == ObjectUse::read || use == ObjectUse::lent_const;
  };
  const bool is_const = parameter.getType().isConstQualified();
  if (const Stmt* use = is_const ? nullptr : first_harmful_use(program, parameter, leaves_alone))
    return {.obstacle = program.place_name(use->getBeginLoc()) + " may change the parameter"};
  Repair repair;
  for (const FunctionDecl* declaration : as_written(kernel).redecls()) {
    if (declaration->getNumParams() != kernel.getNumParams())
      return {.obstacle = "the kernel has a parameter pack"};
    const ParmVarDecl& written = *declaration->getParamDecl(parameter.getFunctionScopeIndex());
    if (written.getLocation().isMacroID()) return {.obstacle = "the parameter comes from a macro"};
    const SourceLocation start = program.manager.getExpansionLoc(written.getBeginLoc());
    repair.edits.insert(program.edit(
        start, 0, written.getType().isConstQualified() ? "__grid_constant__ " : "const __grid_constant__ "));
  }
  return repair;
}

}  // namespace

void plan_row_padding(const Program& program, const Fix& fix, FixPlan& plan) {
  for (const ValueDecl* value : program.variables) {
    const auto* tile = dyn_cast<VarDecl>(value);
    if (tile == nullptr || !is_variable_of(program, fix, *tile) || !is_marked(*tile, "shared")) continue;
    plan.declaration.merge(row_padding(program, *tile, fix.count));
    plan.declaration.definition_seen = true;
  }
}

void plan_grid_constant(const Program& program, const Fix& fix, FixPlan& plan) {
  for (const FunctionDecl* kernel : program.functions) {
    if (!is_kernel(*kernel) || !kernel->doesThisDeclarationHaveABody()) continue;
    for (const ParmVarDecl* parameter : kernel->parameters()) {
      if (!is_variable_of(program, fix, *parameter)) continue;
      plan.declaration.merge(grid_constant(program, *kernel, *parameter));
      plan.declaration.definition_seen = true;
    }
  }
}

}  // namespace check
