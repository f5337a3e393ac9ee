#include "check/fixes/element_kernel.hpp"

#include "check/flow/counted_loop.hpp"
#include "check/flow/effects.hpp"
#include "check/flow/memory_uses.hpp"

namespace check {

using namespace clang;

namespace {

std::vector<const Stmt*> statements_in(const Stmt* body) {
  const auto* block = dyn_cast<CompoundStmt>(body);
  return block != nullptr ? std::vector<const Stmt*>(block->body_begin(), block->body_end())
                          : std::vector{body};
}

}  // namespace

ElementKernel::ElementKernel(SolitaryKernel& kernel) : kernel_(kernel) {
  std::vector<const Stmt*> all = statements_in(function_.getBody());
  while (!all.empty() && isa<ReturnStmt, NullStmt>(all.back())) all.pop_back();
  ArrayRef<const Stmt*> rest = all;
  for (; !rest.empty() && isa<DeclStmt>(rest.front()); rest = rest.drop_front())
    declarations.push_back(cast<DeclStmt>(rest.front()));
  for (; !rest.empty() && as_assignment(rest.front()) != nullptr; rest = rest.drop_front())
    bookkeeping.push_back(rest.front());
  const std::vector<const Stmt*> assignments = bookkeeping;
  test = rest.empty() ? function_.getBody() : rest.front();
  const bool is_read = is_loop() ? rest.size() == 1 && read_loop() : read_guard(rest);
  const auto sets_index = [&](const Stmt* assignment) {
    return !as_assignment(assignment)->getRHS()->HasSideEffects(function_.getASTContext(), false) &&
           llvm::any_of(
               axes, [&](const Axis& axis) { return value_given_to(*axis.index, *assignment) != nullptr; });
  };
  const auto is_missing = [](const Axis& axis) { return axis.index == nullptr; };
  if (!is_read || work.empty() || axes.empty() || llvm::any_of(axes, is_missing) ||
      !llvm::all_of(assignments, sets_index))
    refuse(test->getBeginLoc(),
           "is not a test of the thread's index against a count, nor a grid-stride loop");
  for (const Axis& axis : obstacle.empty() ? ArrayRef(axes) : ArrayRef<Axis>()) {
    if (llvm::any_of(work, [&](const Stmt* each) { return may_change(each, *axis.index, parents_); }))
      refuse(axis.index->getLocation(), "declares an index that the work changes");
  }
  for (const ParmVarDecl* parameter : function_.parameters()) {
    if (may_change(function_.getBody(), *parameter, parents_))
      refuse(parameter->getLocation(), "has a parameter that each thread changes for itself");
  }
}

void ElementKernel::refuse(SourceLocation place, const char* what) {
  if (obstacle.empty()) obstacle = kernel_.values.program.place_name(place) + " " + what;
}

// What the first statement guards becomes the work, and a test that begins the work is read next.
bool ElementKernel::read_guard(ArrayRef<const Stmt*> statements) {
  const auto* branch = statements.empty() ? nullptr : dyn_cast<IfStmt>(statements.front());
  if (branch == nullptr || branch->getElse() != nullptr || branch->hasInitStorage()) return false;
  std::vector<const Stmt*> guarded = statements_in(branch->getThen());
  const bool leaves = guarded.size() == 1 && isa<ReturnStmt>(guarded.front());
  if (leaves) guarded = statements.drop_front().vec();
  // The work's text is taken from the start of its block, unless that is the kernel's.
  if (leaves && parents_.getParent(branch) != function_.getBody()) return false;
  const bool is_all = leaves || statements.size() == 1;
  if (!is_all && branch == test)
    refuse(statements[1]->getBeginLoc(), "is also run by threads that have no element");
  std::vector<Axis> found = axes;
  if (!is_all || !read_bounds(branch->getCond(), !leaves, found)) return false;
  std::tie(axes, work) = std::pair(found, guarded);
  if (!lies_within(branch, test, parents_)) bookkeeping.push_back(branch);
  read_guard(guarded);
  return true;
}

std::optional<std::size_t> ElementKernel::axis_indexed_by(const Expr& index) const {
  constexpr std::size_t most_axes = 2;
  const VarDecl* variable = variable_named_by(index.IgnoreParenImpCasts());
  if (variable == nullptr || !is_private(*variable, function_, parents_) ||
      !variable->getType()->isIntegerType() ||
      function_.getASTContext().getTypeSize(variable->getType()) < 32)
    return std::nullopt;
  const auto* loop = dyn_cast<ForStmt>(test);
  const Expr* start =
      loop != nullptr && loop->getInit() != nullptr ? value_given_to(*variable, *loop->getInit()) : nullptr;
  const Formula first =
      start != nullptr ? value(*start) : kernel_.values.value_before(*test, *variable, kernel_.values.top());
  if (variable->hasInit() && value(*variable->getInit()) != first) return std::nullopt;
  for (std::size_t axis = 0; axis < most_axes; ++axis) {
    if (first == kernel_.coordinates.axes.at(axis).position) return axis;
  }
  return std::nullopt;
}

bool ElementKernel::read_bounds(const Expr* condition, bool holds, std::vector<Axis>& found) const {
  condition = condition->IgnoreParenImpCasts();
  if (const Expr* negated = operand_of(UO_LNot, condition)) return read_bounds(negated, !holds, found);
  const auto* operation = dyn_cast<BinaryOperator>(condition);
  if (operation != nullptr && operation->getOpcode() == (holds ? BO_LAnd : BO_LOr))
    return read_bounds(operation->getLHS(), holds, found) && read_bounds(operation->getRHS(), holds, found);
  if (operation == nullptr || !operation->isRelationalOp()) return false;
  BinaryOperatorKind relation =
      holds ? operation->getOpcode() : BinaryOperator::negateComparisonOp(operation->getOpcode());
  const Expr *index = operation->getLHS(), *count = operation->getRHS();
  if (!axis_indexed_by(*index)) {
    std::swap(index, count);
    relation = BinaryOperator::reverseComparisonOp(relation);
  }
  const std::optional<std::size_t> axis = axis_indexed_by(*index);
  if (!axis || !count->getType()->isIntegerType() || !is_uniform(*count)) return false;
  if (relation == BO_GE) return value(*count) == 0;
  // In `i <= n - 1`, where an unsigned n of zero would let every thread through.
  const auto* last = dyn_cast<BinaryOperator>(count->IgnoreParens());
  const bool is_last = relation == BO_LE && last != nullptr && last->getOpcode() == BO_Sub &&
                       last->getType()->isSignedIntegerType() && value(*last->getRHS()) == 1;
  found.resize(std::max(found.size(), *axis + 1));
  const Axis bound{variable_named_by(index->IgnoreParenImpCasts()), is_last ? last->getLHS() : count};
  return (relation == BO_LT || is_last) && std::exchange(found[*axis], bound).index == nullptr;
}

bool ElementKernel::read_loop() {
  const CountedLoop loop(kernel_.values, *test, kernel_.values.top());
  work = statements_in(loop.body);
  const Stmt* last = loop.last_clause;
  if (last == nullptr && !work.empty() &&
      !holds_statement(loop.body, [](const Stmt& part) { return isa<ContinueStmt>(part); })) {
    last = work.back();
    work.pop_back();
  }
  const auto* step = dyn_cast_or_null<CompoundAssignOperator>(last);
  if (step == nullptr || loop.test == nullptr || !read_bounds(loop.test, true, axes) || axes.size() != 1)
    return false;
  if (const auto* first = dyn_cast_or_null<DeclStmt>(loop.first_clause)) {
    declarations.push_back(first);
  } else if (loop.first_clause != nullptr && value_given_to(*axes[0].index, *loop.first_clause) == nullptr) {
    return false;
  }
  const Formula block =
      kernel_.coordinates.axes[0].position.slope(coordinate_atom(Coordinate::block_index, 0)).value_or(0);
  return step->getOpcode() == BO_AddAssign && variable_named_by(step->getLHS()) == axes[0].index &&
         value(*step->getRHS()) == block * coordinate_atom(Coordinate::grid_size, 0);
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
