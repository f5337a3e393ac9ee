#include "check/fixes/whole_copies.hpp"
#include "check/flow/effects.hpp"

namespace check {

using namespace clang;

namespace {

// Such a condition can differ between any two neighbouring lanes. The calls would still be right, but slow.
bool may_split_warp(const Earlier& earlier) {
  return (earlier.kind == Earlier::Kind::held || earlier.kind == Earlier::Kind::failed) &&
         holds_statement(earlier.statement, [](const Stmt& part) {
           return isa<ArraySubscriptExpr>(part) || operand_of(UO_Deref, &part) != nullptr ||
                  takes_remainder(part);
         });
}

// It only adds and multiplies the coordinates of threads. One that overflowed would have left the array
// before.
bool is_never_negative(const Expr* value, const FunctionDecl& function, const ParentMap& parents,
                       int depth = 0) {
  constexpr int deepest = 8;
  if (value == nullptr || depth > deepest) return false;
  value = value->IgnoreParenImpCasts();
  const auto holds_for = [&](const Expr* part) {
    return is_never_negative(part, function, parents, depth + 1);
  };
  if (const auto constant = constant_value(value, function.getASTContext())) return *constant >= 0;
  if (value->getType()->isUnsignedIntegerType()) {
    // A difference that has wrapped around becomes negative again in an int.
    return !holds_statement(value, [](const Stmt& part) {
      const auto* operation = dyn_cast<BinaryOperator>(&part);
      const VarDecl* variable = variable_named_by(&part);
      return isa<UnaryOperator, CallExpr, ArraySubscriptExpr>(part) ||
             (operation != nullptr && operation->getOpcode() == BO_Sub) ||
             (variable != nullptr && variable->isLocalVarDeclOrParm());
    });
  }
  if (const auto* operation = dyn_cast<BinaryOperator>(value)) {
    return (operation->getOpcode() == BO_Add || operation->getOpcode() == BO_Mul) &&
           holds_for(operation->getLHS()) && holds_for(operation->getRHS());
  }
  const VarDecl* variable = variable_named_by(value);
  if (variable == nullptr || !variable->isLocalVarDecl() || !is_private(*variable, function, parents) ||
      !holds_for(variable->getInit()))
    return false;
  return llvm::all_of(mentions_of(*variable, function.getBody()), [&](const DeclRefExpr* mention) {
    const auto* sum = dyn_cast<BinaryOperator>(parents.getParent(mention));
    const auto* by_one = dyn_cast<UnaryOperator>(parents.getParent(mention));
    return !may_change(mention, *variable, parents) || (by_one != nullptr && by_one->isIncrementOp()) ||
           (sum != nullptr && sum->getOpcode() == BO_AddAssign && holds_for(sum->getRHS()));
  });
}

// A count that the index is shown to lie below. The library's functions skip any index that does not.
const VarDecl* count_for(const Expr& index, const FunctionDecl& function, const ParentMap& parents) {
  const VarDecl* variable = variable_named_by(index.IgnoreParenImpCasts());
  if (variable == nullptr || !is_private(*variable, function, parents) ||
      (!variable->getType()->isUnsignedIntegerType() && !is_never_negative(&index, function, parents)))
    return nullptr;
  for (const auto& [kind, statement] : history_of(index, parents)) {
    if (may_change(statement, *variable, parents)) break;
    const auto* test = dyn_cast<BinaryOperator>(statement);
    const bool is_below = test != nullptr && ((kind == Earlier::Kind::held && test->getOpcode() == BO_LT) ||
                                              (kind == Earlier::Kind::failed && test->getOpcode() == BO_GE));
    if (!is_below || variable_named_by(test->getLHS()->IgnoreParenImpCasts()) != variable) continue;
    const VarDecl* count = variable_named_by(test->getRHS()->IgnoreParenImpCasts());
    const auto hides_it = [&](const Stmt& part) {
      const auto* declarations = dyn_cast<DeclStmt>(&part);
      return declarations != nullptr && llvm::any_of(declarations->decls(), [&](const Decl* other) {
               return other != count && isa<NamedDecl>(other) &&
                      cast<NamedDecl>(other)->getDeclName() == count->getDeclName();
             });
    };
    if (count != nullptr && count->getType()->isIntegerType() && is_private(*count, function, parents) &&
        !may_change(function.getBody(), *count, parents) && !holds_statement(function.getBody(), hides_it))
      return count;
  }
  return nullptr;
}

}  // namespace

void plan_fix(const Program& program, const common::WarpAccess& fix, FixPlan& plan) {
  plan_accesses(
      program, fix, "aligned/warp_access.hpp", plan, plan.lacks_headers, [&](const FunctionDecl& function) {
        const ParentMap parents(function.getBody());
        // Another build may leave out the check against the count.
        const bool is_fixed_text = !may_hide_code(program, function.getSourceRange());
        return rewrite_copies(program, fix, function, "warp_", [&](const Expr& element) {
          const std::string place = program.place_name(element.getBeginLoc());
          if (!is_kernel(function) && !is_device_only(function))
            plan.refuse(place + " is also compiled for the host, which has no warps");
          if (llvm::any_of(history_of(element, parents), may_split_warp))
            plan.refuse("the lanes of a warp may not reach " + place + " together");
          const auto* indexed = dyn_cast<ArraySubscriptExpr>(&element);
          const VarDecl* count = indexed != nullptr && is_fixed_text
                                     ? count_for(*indexed->getIdx(), function, parents)
                                     : nullptr;
          // Without a count, each lane's element is an array of one. The library goes by the addresses.
          if (count == nullptr) return address_text(program, element) + ", 0, 1";
          return fmt::format("{}, {}, {}", program.text(indexed->getBase()->getSourceRange()).str(),
                             program.text(indexed->getIdx()->getSourceRange()).str(), count->getName().str());
        });
      });
}

}  // namespace check
