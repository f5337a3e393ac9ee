#include "check/fixes/places.hpp"
#include "check/fixes/plan.hpp"
#include "check/flow/symbols.hpp"

namespace check {

using namespace clang;

namespace {

bool may_drop_const(const Stmt& statement) {
  const auto* conversion = dyn_cast<ExplicitCastExpr>(&statement);
  if (conversion == nullptr) return isa<AsmStmt>(statement);
  const Expr* operand = conversion->getSubExprAsWritten();
  const QualType from = conversion->isGLValue()
                            ? operand->getType()
                            : QualType(operand->getType()->getPointeeOrArrayElementType(), 0);
  const QualType to =
      conversion->isGLValue() ? conversion->getType() : conversion->getType()->getPointeeType();
  const bool is_address =
      conversion->isGLValue() || operand->getType()->isPointerType() || operand->getType()->isArrayType();
  const bool was_const =
      from.isConstQualified() || operand->getType().isConstQualified() ||
      (operand->getType()->isPointerType() && operand->getType()->getPointeeType().isConstQualified());
  return is_address && was_const && (to.isNull() || !to.isConstQualified());
}

// A pointer to const can only be written through if something takes the const away.
std::string way_to_write(const Program& program, const FunctionDecl& kernel) {
  llvm::SetVector<const FunctionDecl*> functions;
  functions.insert(&kernel);
  std::string found;
  for (std::size_t i = 0; i < functions.size() && found.empty(); ++i) {
    for_each_statement(functions[i]->getBody(), [&](const Stmt& statement) {
      const FunctionDecl* callee = function_used_by(statement);
      const auto* call = dyn_cast<CallExpr>(&statement);
      const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
      bool is_unknown = may_drop_const(statement) ||
                        (call != nullptr && call->getDirectCallee() == nullptr) ||
                        (method != nullptr && method->isVirtual());
      if (callee != nullptr && !callee->isTrivial() && program.sources.is_in_project(callee->getLocation()) &&
          callee->getBuiltinID() == 0 && !program.manager.isInSystemHeader(callee->getLocation())) {
        is_unknown |= callee->getBody(callee) == nullptr;
        functions.insert(callee);
      }
      if (is_unknown && found.empty()) found = program.place_name(statement.getBeginLoc());
    });
  }
  return found;
}

void plan_constant(const Program& program, const FunctionDecl& kernel, const ParmVarDecl& parameter,
                   Plan& plan) {
  const std::string place = program.place_name(parameter.getLocation());
  constexpr unsigned oldest_target = 70;
  if (program.request.view.target.number < oldest_target)
    plan.refuse("__grid_constant__ needs sm_70 or later");
  const CXXRecordDecl* record = parameter.getType()->getAsCXXRecordDecl();
  if (record != nullptr && record->hasMutableFields()) plan.refuse(place + " has mutable members");
  const ParentMap parents(kernel.getBody());
  for (const DeclRefExpr* mention : mentions_of(parameter, kernel.getBody())) {
    const ObjectUse use = use_of(*mention, parents);
    if (may_change(mention, parameter, parents))
      plan.refuse(program.place_name(mention->getBeginLoc()) + " may change the parameter");
    if (const std::string way = use == ObjectUse::lent_const ? way_to_write(program, kernel) : "";
        !way.empty())
      plan.refuse(way + " may change the parameter through its address");
  }
  for (const FunctionDecl* declaration : as_written(kernel).redecls()) {
    if (declaration->getNumParams() != kernel.getNumParams())
      return plan.refuse(place + " is in a parameter pack");
    const ParmVarDecl& written = *declaration->getParamDecl(parameter.getFunctionScopeIndex());
    if (written.getLocation().isMacroID()) return plan.refuse(place + " takes the parameter from a macro");
    plan.edits.insert(
        inserting(program, program.manager.getExpansionLoc(written.getBeginLoc()),
                  written.getType().isConstQualified() ? "__grid_constant__ " : "const __grid_constant__ "));
  }
  plan.conditions.emplace_back([name = name_in_scope(program, parameter)](const ProjectFacts& facts) {
    return facts.unseen.obstacle({name.scope, {}, {name}, {}});
  });
}

}  // namespace

void plan_fix(const Program& program, const common::GridConstant& fix, FixPlan& plan) {
  for (const VarDecl* variable : find_variable(program, fix, plan)) {
    const auto* kernel = dyn_cast<FunctionDecl>(variable->getDeclContext());
    if (!isa<ParmVarDecl>(variable) || kernel == nullptr || !is_kernel(*kernel))
      return plan.refuse(program.place_name(variable->getLocation()) + " declares no parameter of a kernel");
    if (kernel->doesThisDeclarationHaveABody())
      plan_constant(program, *kernel, *cast<ParmVarDecl>(variable), plan);
  }
}

}  // namespace check
