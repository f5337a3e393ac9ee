#include "check/fixes/element_kernel.hpp"

#include "check/flow/effects.hpp"

namespace check {

using namespace clang;

namespace {

std::vector<const Stmt*> statements_in(const Stmt* body) {
  const auto* block = dyn_cast<CompoundStmt>(body);
  return block != nullptr ? std::vector<const Stmt*>(block->body_begin(), block->body_end())
                          : std::vector{body};
}

constexpr const char* has_no_bound =
    "is not a test of the thread's index against a count, nor a grid-stride loop";

}  // namespace

ElementKernel::ElementKernel(SolitaryKernel& kernel) : kernel_(kernel) {
  std::vector<const Stmt*> all = statements_in(function_.getBody());
  while (!all.empty() && isa<ReturnStmt, NullStmt>(all.back())) all.pop_back();
  ArrayRef<const Stmt*> rest = all;
  for (; !rest.empty() && isa<DeclStmt>(rest.front()); rest = rest.drop_front())
    declarations.push_back(cast<DeclStmt>(rest.front()));
  test = rest.empty() ? function_.getBody() : rest.front();
  const auto* branch = dyn_cast<IfStmt>(test);
  if (isa<ForStmt>(test) && rest.size() == 1) {
    read_loop(*cast<ForStmt>(test));
  } else if (branch != nullptr && branch->getElse() == nullptr && !branch->hasInitStorage()) {
    work = statements_in(branch->getThen());
    const bool leaves = work.size() == 1 && isa<ReturnStmt>(work.front());
    if (leaves) work = rest.drop_front().vec();
    if (!leaves && rest.size() > 1)
      refuse(rest[1]->getBeginLoc(), "is also run by threads that have no element");
    read_bounds(branch->getCond(), !leaves);
  }
  const auto is_missing = [](const Axis& axis) { return axis.index == nullptr; };
  if (work.empty() || axes.empty() || llvm::any_of(axes, is_missing))
    refuse(test->getBeginLoc(), has_no_bound);
  for (const ParmVarDecl* parameter : function_.parameters()) {
    if (may_change(function_.getBody(), *parameter, parents_))
      refuse(parameter->getLocation(), "has a parameter that each thread changes for itself");
  }
}

void ElementKernel::refuse(SourceLocation place, const char* what) {
  if (obstacle.empty()) obstacle = kernel_.values.program.place_name(place) + " " + what;
}

void ElementKernel::read_bounds(const Expr* condition, bool holds) {
  constexpr std::size_t most_axes = 2;
  const auto* operation = dyn_cast<BinaryOperator>(condition->IgnoreParenImpCasts());
  if (operation != nullptr && operation->getOpcode() == (holds ? BO_LAnd : BO_LOr)) {
    read_bounds(operation->getLHS(), holds);
    return read_bounds(operation->getRHS(), holds);
  }
  const bool is_index_first = operation != nullptr && operation->getOpcode() == (holds ? BO_LT : BO_GE);
  if (!is_index_first && (operation == nullptr || operation->getOpcode() != (holds ? BO_GT : BO_LE)))
    return refuse(condition->getBeginLoc(), has_no_bound);
  const Expr *index = operation->getLHS(), *count = operation->getRHS();
  if (!is_index_first) std::swap(index, count);
  const VarDecl* variable = variable_named_by(index->IgnoreParenImpCasts());
  const bool is_plain =
      variable != nullptr && variable->hasInit() && is_private(*variable, function_, parents_) &&
      variable->getType()->isIntegerType() && count->getType()->isIntegerType() &&
      function_.getASTContext().getTypeSize(variable->getType()) >= 32 && is_uniform(*count) &&
      llvm::none_of(work, [&](const Stmt* each) { return may_change(each, *variable, parents_); });
  for (std::size_t axis = 0; is_plain && axis < most_axes; ++axis) {
    if (value(*variable->getInit()) != kernel_.coordinates.axes.at(axis).position) continue;
    axes.resize(std::max(axes.size(), axis + 1));
    if (std::exchange(axes[axis], {variable, count}).index == nullptr) return;
  }
  refuse(condition->getBeginLoc(), has_no_bound);
}

void ElementKernel::read_loop(const ForStmt& loop) {
  work = statements_in(loop.getBody());
  const auto* first = dyn_cast_or_null<DeclStmt>(loop.getInit());
  if (loop.getCond() == nullptr || (loop.getInit() != nullptr && first == nullptr)) return;
  if (first != nullptr) declarations.push_back(first);
  read_bounds(loop.getCond(), true);
  if (axes.size() != 1) return refuse(loop.getBeginLoc(), has_no_bound);
  const std::optional<Stride> stride = stride_of(*axes[0].index, loop, parents_);
  const Formula block =
      kernel_.coordinates.axes[0].position.slope(coordinate_atom(Coordinate::block_index, 0)).value_or(0);
  if (!stride || stride->is_downward || stride->amount == nullptr ||
      !isa<CompoundAssignOperator>(loop.getInc()) ||
      value(*stride->amount) != block * coordinate_atom(Coordinate::grid_size, 0))
    refuse(loop.getBeginLoc(), has_no_bound);
}

bool ElementKernel::is_uniform(const Expr& expression) const {
  return !holds_statement(&expression, [&](const Stmt& part) {
    const auto* member = dyn_cast<MemberExpr>(&part);
    if (const auto* call = dyn_cast<CallExpr>(&part))
      return !is_arithmetic_call(kernel_.values.program, *call) &&
             !call->isEvaluatable(function_.getASTContext());
    if (coordinate_in(part) || isa<ArraySubscriptExpr, LambdaExpr>(part) ||
        operand_of(UO_Deref, &part) != nullptr || (member != nullptr && member->isArrow()))
      return true;
    const VarDecl* variable = variable_named_by(&part);
    if (variable == nullptr || !variable->isLocalVarDeclOrParm())
      return variable != nullptr && !variable->getType().isConstQualified() &&
             !variable->getType()->isArrayType() && !is_marked(*variable, "constant");
    if (may_change(function_.getBody(), *variable, parents_)) return true;
    const auto declares_it = [&](const DeclStmt* each) {
      return parents_.getParent(each) != test && llvm::is_contained(each->decls(), variable);
    };
    return !isa<ParmVarDecl>(variable) &&
           (llvm::none_of(declarations, declares_it) || !variable->hasInit() ||
            !mentions_of(*variable, variable->getInit()).empty() || !is_uniform(*variable->getInit()));
  });
}

Formula ElementKernel::flat_index() const {
  // A loop's index has one value all through the work, which each of its mentions there gives.
  for (const Stmt* each : is_loop() ? ArrayRef(work) : ArrayRef<const Stmt*>()) {
    for (const DeclRefExpr* mention : mentions_of(*axes[0].index, each)) {
      if (const auto* read = dyn_cast<ImplicitCastExpr>(parents_.getParentIgnoreParens(mention)))
        return value(*read);
    }
  }
  if (is_loop()) return Atom("an index that is never read");
  const auto& coordinates = kernel_.coordinates.axes;
  return axes.size() == 1 ? coordinates[0].position
                          : coordinates[1].position * value(*axes[0].count) + coordinates[0].position;
}

}  // namespace check
