#include "check/flow/thread_coordinates.hpp"

namespace check {

using namespace clang;

namespace {

// Its only change is this assignment, as in C's `int i; i = ...;`.
bool is_only_change(const Stmt* assignment, const VarDecl& variable, const CallFrame& frame) {
  return llvm::all_of(mentions_of(variable, frame.function.getBody()), [&](const DeclRefExpr* mention) {
    return !may_change(mention, variable, frame.parents) || frame.parents.getParent(mention) == assignment;
  });
}

class AxisReader {
 public:
  AxisReader(Evaluator& values, std::size_t axis, AxisUse& use) : values_(values), axis_(axis), use_(use) {}

  void read() {
    // The products with blockIdx show what stands for blockDim, which a sum with threadIdx needs to know.
    for (const bool is_of_thread : {false, true}) {
      for (const ExpressionIn& mention : use_.mentions) {
        if ((value(mention) == of(Coordinate::thread_index)) == is_of_thread) climb(mention);
      }
    }
    use_.position = of(Coordinate::block_index) * width() + of(Coordinate::thread_index);
  }

 private:
  Formula of(Coordinate coordinate) const { return coordinate_atom(coordinate, axis_); }
  Formula value(const ExpressionIn& at) const { return values_.value(*at.expression, *at.frame); }
  Formula width() const {
    return use_.widths.empty() ? of(Coordinate::block_size) : value(use_.widths.front());
  }

  bool needs_only_position(const Formula& formula) const {
    const auto atom = [&](Coordinate coordinate) { return coordinate_atom(coordinate, axis_); };
    const Formula shifted = formula.replaced(
        atom(Coordinate::thread_index), Formula(Atom("position")) - of(Coordinate::block_index) * width());
    const auto doubled = [&](Coordinate size) { return shifted.replaced(atom(size), of(size) * 2); };
    return !shifted.holds(atom(Coordinate::block_index)) &&
           doubled(Coordinate::grid_size) == doubled(Coordinate::block_size);
  }

  void climb(const ExpressionIn& at) {
    if (!climbed_.emplace(at.expression, at.frame).second) return;
    const Formula formula = value(at);
    if (needs_only_position(formula)) return use_.positions.push_back(at);
    const auto* parent = dyn_cast_or_null<Expr>(at.frame->parents.getParent(at.expression));
    const auto* operation = dyn_cast_or_null<BinaryOperator>(parent);
    const bool is_integer = parent != nullptr && parent->getType()->isIntegerType();
    if (is_integer && isa<ParenExpr, CastExpr>(parent) && value({parent, at.frame}) == formula)
      return climb({parent, at.frame});
    if (is_integer && operation != nullptr &&
        (operation->isAdditiveOp() || operation->getOpcode() == BO_Mul)) {
      const ExpressionIn other{
          operation->getLHS() == at.expression ? operation->getRHS() : operation->getLHS(), at.frame};
      const bool counts_blocks =
          formula == of(Coordinate::block_index) || formula == of(Coordinate::grid_size);
      if (operation->getOpcode() == BO_Mul && counts_blocks && !holds_coordinates(value(other))) {
        use_.widths.push_back(other);
        if (value(other) != width()) give_up(at);
        if (formula == of(Coordinate::grid_size)) return;
      }
      return climb({parent, at.frame});
    }
    const auto copies = copies_of(values_, at);
    if (!copies) return give_up(at);
    for (const ExpressionIn& copy : *copies) climb(copy);
  }

  void give_up(const ExpressionIn& at) {
    if (use_.needs_blocks.empty())
      use_.needs_blocks =
          fmt::format("{} depends on how the threads are divided into blocks along {}",
                      values_.program.place_name(at.expression->getExprLoc()), axis_names[axis_]);
  }

  Evaluator& values_;
  std::size_t axis_;
  AxisUse& use_;
  std::set<std::pair<const Expr*, const CallFrame*>> climbed_;
};

}  // namespace

std::optional<std::vector<ExpressionIn>> copies_of(Evaluator& values, const ExpressionIn& value) {
  const CallFrame* frame = value.frame;
  const Stmt* parent = frame->parents.getParent(value.expression);
  const VarDecl* variable = nullptr;
  if (frame->caller != nullptr && result_of(frame->function) == value.expression)
    return std::vector{ExpressionIn{frame->call, frame->caller}};
  if (const auto* declarations = dyn_cast_or_null<DeclStmt>(parent)) {
    for (const Decl* declaration : declarations->decls()) {
      if (isa<VarDecl>(declaration) && cast<VarDecl>(declaration)->getInit() == value.expression)
        variable = cast<VarDecl>(declaration);
    }
  } else if (const auto* assignment = dyn_cast_or_null<BinaryOperator>(parent)) {
    if (assignment->getOpcode() == BO_Assign && !isa_and_nonnull<Expr>(frame->parents.getParent(assignment)))
      variable = variable_named_by(assignment->getLHS());
  } else if (const CallFrame* callee =
                 isa_and_nonnull<CallExpr>(parent) ? values.enter(*cast<Expr>(parent), *frame) : nullptr) {
    for (const auto& [argument, parameter] : llvm::zip(callee->arguments, callee->function.parameters())) {
      if (argument == value.expression && values.program.sources.is_in_project(parameter->getLocation()))
        variable = parameter;
    }
    frame = callee;
  }
  if (variable == nullptr || !is_private(*variable, frame->function, frame->parents) ||
      !is_only_change(parent, *variable, *frame) || isa<CXXConstructorDecl>(frame->function))
    return std::nullopt;
  std::vector<ExpressionIn> copies;
  for (const DeclRefExpr* mention : mentions_of(*variable, frame->function.getBody())) {
    if (!may_change(mention, *variable, frame->parents)) copies.push_back({mention, frame});
  }
  return copies;
}

ThreadCoordinates::ThreadCoordinates(Evaluator& values, ArrayRef<const Stmt*> left_out) {
  for_each_executed(
      values, values.top().function.getBody(), values.top(), [&](const Stmt& part, const CallFrame& frame) {
        if (llvm::any_of(left_out,
                         [&](const Stmt* each) { return runs_within(&part, &frame, *each, values.top()); }))
          return;
        if (const auto coordinate = coordinate_in(part)) {
          AxisUse& use = axes.at(coordinate->second);
          use.mentions.push_back({cast<Expr>(&part), &frame});
          use.counts_threads |= coordinate->first == Coordinate::grid_size;
        }
        const VarDecl* variable = variable_named_by(&part);
        const Stmt* parent = frame.parents.getParent(&part);
        if (variable != nullptr && variable->isFileVarDecl() &&
            llvm::is_contained(coordinate_names, plain_name(*variable)) &&
            (parent == nullptr || !coordinate_in(*parent)))
          obstacle =
              values.program.place_name(part.getBeginLoc()) + " uses all of " + variable->getNameAsString();
      });
  for (const auto& [axis, use] : llvm::enumerate(axes)) AxisReader(values, axis, use).read();
}

bool holds_coordinates(const Formula& formula) {
  return formula.holds([](const Atom& atom) {
    return llvm::is_contained(coordinate_names, StringRef(atom.name).split('.').first);
  });
}

std::vector<Formula> bounds_on(const Formula& position, const std::vector<Limit>& limits) {
  std::vector<Formula> bounds;
  const auto falls = [&](const Formula& side) {
    return llvm::any_of(side.terms(), [&](const auto& term) {
      return term.second < 0 && !term.first.empty() && position.terms().contains(term.first);
    });
  };
  for (const Limit& limit : limits) {
    if (llvm::any_of(limit.unsigned_sides, falls)) continue;
    if (const Formula bound = position - limit.negative; !holds_coordinates(bound)) bounds.push_back(bound);
    limit.negative.holds([&](const Atom& atom) {
      const Formula rows = atom - limit.negative;
      if (atom.name == "/" && atom.operands->front() == position && !holds_coordinates(rows))
        bounds.push_back(rows * atom.operands->back());
      return false;
    });
  }
  return bounds;
}

}  // namespace check
