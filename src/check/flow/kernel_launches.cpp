#include "check/flow/kernel_launches.hpp"

#include "check/flow/symbols.hpp"

namespace check {

using namespace clang;

namespace {

void widen(Range& range, Range more) {
  range = {std::min(range.low, more.low), std::max(range.high, more.high)};
}

Range extent_from(const Expr& number, const Ranges& ranges) {
  const Range range = ranges.of(number)(Block());
  // A launch beyond these limits fails.
  return {std::clamp(range.low, 1.0, most_threads_in_block),
          std::clamp(range.high, 1.0, most_threads_in_block)};
}

Block block_from(const Expr& written, const FunctionDecl& launcher, const Ranges& ranges, int depth = 0) {
  constexpr int deepest = 4;
  const Expr* shape = written.IgnoreImplicit()->IgnoreParenCasts()->IgnoreImplicit();
  if (depth > deepest) return {};
  if (const CXXConstructExpr* copy = as_plain_copy(shape))
    return block_from(*copy->getArg(0), launcher, ranges, depth);
  Block block;
  if (const auto* made = dyn_cast<CXXConstructExpr>(shape);
      made != nullptr && made->getNumArgs() == block.extents.size()) {
    for (const auto& [extent, number] : llvm::zip(block.extents, made->arguments()))
      extent = extent_from(*number, ranges);
    return block;
  }
  const VarDecl* variable = variable_named_by(shape);
  if (variable == nullptr || isa<ParmVarDecl>(variable) || !variable->hasInit() ||
      variable->getType()->isReferenceType() ||
      (!variable->getType().isConstQualified() && !is_private(*variable, launcher, ranges.parents)))
    return {};
  block = block_from(*variable->getInit(), launcher, ranges, depth + 1);
  for (const DeclRefExpr* mention : mentions_of(*variable, launcher.getBody())) {
    const ObjectUse use = use_of(*mention, ranges.parents);
    if (use == ObjectUse::read || use == ObjectUse::lent_const) continue;
    const Stmt* parent = ranges.parents.getParent(mention);
    const auto* set = field_named_by(parent) != nullptr
                          ? dyn_cast<BinaryOperator>(ranges.parents.getParent(parent))
                          : nullptr;
    if (set != nullptr && set->getOpcode() == BO_Assign) {
      widen(block.extents.at(field_named_by(parent)->getFieldIndex()), extent_from(*set->getRHS(), ranges));
    } else if (const CXXOperatorCallExpr* assignment = as_plain_assignment(parent)) {
      const Block other = block_from(*assignment->getArg(1), launcher, ranges, depth + 1);
      for (const auto& [extent, more] : llvm::zip(block.extents, other.extents)) widen(extent, more);
    } else {
      return {};
    }
  }
  return block;
}

}  // namespace

void add_launches(const Program& program, std::vector<KernelLaunch>& launches) {
  for (const auto& [call, launcher] : program.calls) {
    const FunctionDecl* callee = call->getDirectCallee();
    const auto* launch = dyn_cast<CUDAKernelCallExpr>(call);
    if (launch != nullptr) {
      const bool is_known =
          launcher != nullptr && launcher->hasBody() && launch->getConfig()->getNumArgs() > 1;
      launches.push_back(
          {callee != nullptr ? symbol_of(program, *callee) : "",
           is_known ? block_from(*launch->getConfig()->getArg(1), *launcher, Ranges(*launcher)) : Block()});
      continue;
    }
    // Code that is not followed may launch any kernel that it is given, as cudaLaunchKernel does.
    const StringRef name = callee_name(*call);
    const auto is_function = [](const Expr* argument) {
      const QualType type = argument->IgnoreParenCasts()->getType();
      const auto* kernel =
          dyn_cast_or_null<FunctionDecl>(argument->IgnoreParenCasts()->getReferencedDeclOfCallee());
      return kernel != nullptr ? is_kernel(*kernel) : type->isFunctionPointerType();
    };
    if (callee != nullptr && !program.sources.is_users(*callee) && !name.starts_with("cudaFunc") &&
        !name.starts_with("cudaOccupancy") &&
        (name.contains("Launch") || name.contains("KernelNode") ||
         llvm::any_of(call->arguments(), is_function)))
      launches.emplace_back();
  }
}

}  // namespace check
