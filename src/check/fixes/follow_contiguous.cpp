// Takes a thread's number apart in another order, so that its lowest digit is the one that is contiguous in
// memory. The threads that run must be a whole number of such orders.
#include "check/flow/flat_index.hpp"

#include "check/fixes/kernel_text.hpp"
#include "check/fixes/launch_edits.hpp"
#include "check/fixes/solitary_kernel.hpp"

namespace check {

using namespace clang;

namespace {

// A thread's position, or the counter of a grid-stride loop.
struct ThreadNumber {
  Formula value;
  std::vector<ExpressionIn> starts;
  const Stmt* loop = nullptr;
  const Stmt* body = nullptr;
  const Expr* step = nullptr;
  const VarDecl* counter = nullptr;
};

ThreadNumber number_of(SolitaryKernel& kernel) {
  Evaluator& values = kernel.values;
  const AxisUse& x = kernel.coordinates.axes[0];
  const Formula threads = x.position.slope(coordinate_atom(Coordinate::block_index, 0)).value_or(0) *
                          coordinate_atom(Coordinate::grid_size, 0);
  ThreadNumber number{x.position};
  const CallFrame& top = values.top();
  for_each_statement(kernel.function().getBody(), [&](const Stmt& loop) {
    const auto* counted = dyn_cast<ForStmt>(&loop);
    const Stmt* body = counted != nullptr     ? counted->getBody()
                       : isa<WhileStmt>(loop) ? cast<WhileStmt>(loop).getBody()
                                              : nullptr;
    const auto* block = dyn_cast_or_null<CompoundStmt>(body);
    const auto* step = dyn_cast_or_null<CompoundAssignOperator>(counted != nullptr ? counted->getInc()
                                                                : block != nullptr ? block->body_back()
                                                                                   : nullptr);
    const VarDecl* counter =
        step != nullptr && step->getOpcode() == BO_AddAssign ? variable_named_by(step->getLHS()) : nullptr;
    const auto leaves = [&](const Stmt& each) {
      return isa<ReturnStmt, BreakStmt, GotoStmt>(each) || (counted == nullptr && isa<ContinueStmt>(each));
    };
    if (counter == nullptr || holds_statement(&loop, leaves) ||
        !is_private(*counter, top.function, top.parents))
      return;
    const Expr* first = counted != nullptr && counted->getInit() != nullptr
                            ? value_given_to(*counter, *counted->getInit())
                            : nullptr;
    if ((first != nullptr ? values.value(*first, top) : values.value_before(loop, *counter, top)) !=
            x.position ||
        values.value(*step->getRHS(), top) != threads)
      return;
    ThreadNumber found{values.value_before(*body, *counter, top), {}, &loop, body, step, counter};
    for (const DeclRefExpr* mention : mentions_of(*counter, &loop)) {
      const Stmt* parent = top.parents.getParent(mention);
      if (parent == step || (first != nullptr && parent == counted->getInit())) continue;
      if (may_change(mention, *counter, top.parents)) return;
      found.starts.push_back({mention, &top});
    }
    number = found;
  });
  for (const ExpressionIn& each : number.loop == nullptr ? ArrayRef(x.positions) : ArrayRef<ExpressionIn>())
    number.starts.push_back(each);
  return number;
}

class IndexReorderer {
 public:
  IndexReorderer(SolitaryKernel& kernel, const ThreadNumber& number, const FlatIndex& index,
                 std::size_t contiguous)
      : values_(kernel.values), number_(number), index_(index), contiguous_(contiguous) {}

  // The edits for a contiguous digit of this extent. `guard` is a test that must become one of the whole
  // number.
  KernelText with_extent(const Formula& extent, const Limit* guard) {
    KernelText text(values_, "_reordered");
    std::vector<std::size_t> order{contiguous_};
    for (std::size_t digit = 0; digit < contiguous_; ++digit) order.push_back(digit);
    std::vector<std::string> lower;
    for (const std::size_t digit : order) {
      const std::string size =
          as_operand(spelling_of(digit == contiguous_ ? extent : *index_.digits[digit].extent, text));
      const bool is_highest = digit == order.back() && !index_.digits[contiguous_].extent;
      for (const ExpressionIn& place : index_.digits[digit].places) {
        std::string computed = as_operand(number_at(place, text));
        if (!lower.empty()) computed += " / " + as_operand(llvm::join(lower, " * "));
        if (guard == nullptr || !runs_within(place.expression, place.frame, *guard->test, *guard->frame))
          text.replace(place, is_highest ? computed : fmt::format("{} % {}", computed, size));
      }
      lower.push_back(size);
    }
    if (guard != nullptr) {
      const ExpressionIn test{guard->test, guard->frame};
      text.replace(test, fmt::format("{} {} {}", number_at(test, text),
                                     guard->holds ? "<" : ">=", llvm::join(lower, " * ")));
    }
    remove_helpers(text);
    return text;
  }

 private:
  // The text of a number that is the same in all of the kernel.
  std::string spelling_of(const Formula& sought, KernelText& text) {
    std::string found;
    bool is_divisor = false;
    const CallFrame& frame = *index_.digits[contiguous_].places.front().frame;
    const SourceLocation first = index_.digits[0].places.empty()
                                     ? frame.function.getBody()->getEndLoc()
                                     : index_.digits[0].places.front().expression->getBeginLoc();
    const auto is_unsteady = [&](const Stmt& part) {
      const VarDecl* variable = variable_named_by(&part);
      return variable != nullptr && variable->isLocalVarDeclOrParm() &&
             (may_change(frame.function.getBody(), *variable, frame.parents) ||
              first < variable->getLocation());
    };
    for_each_statement(frame.function.getBody(), [&](const Stmt& part) {
      const auto* number = dyn_cast<Expr>(&part);
      if (is_divisor || number == nullptr || !number->getType()->isIntegerType() ||
          isa<ParenExpr, ImplicitCastExpr>(number) || values_.value(*number, frame) != sought ||
          holds_statement(number, is_unsteady))
        return;
      const auto written = written_at(values_.program, number->getSourceRange());
      const auto* parent = dyn_cast_or_null<BinaryOperator>(
          frame.parents.getParentIgnoreParenImpCasts(const_cast<Expr*>(number)));
      is_divisor = written && parent != nullptr &&
                   llvm::is_contained({BO_Div, BO_Rem, BO_DivAssign}, parent->getOpcode());
      if (written && (found.empty() || is_divisor)) found = written->text;
    });
    for (const ParmVarDecl* parameter : frame.function.parameters()) {
      if (found.empty() && parameter->getType()->isIntegerType() &&
          !may_change(frame.function.getBody(), *parameter, frame.parents) &&
          values_.value_before(*frame.function.getBody(), *parameter, frame) == sought)
        found = parameter->getNameAsString();
    }
    if (found.empty() && sought.constant()) found = std::to_string(*sought.constant());
    if (found.empty()) text.refuse(frame.function.getLocation(), "has no name for the length of a row");
    return found;
  }

  // A variable that holds the number there, once the helper statements are gone.
  std::string number_at(const ExpressionIn& place, KernelText& text) {
    if (place.frame != index_.digits[contiguous_].places.front().frame)
      text.refuse(place.expression->getExprLoc(), "takes the thread's number apart in a second function");
    if (number_.loop != nullptr && place.frame == &values_.top()) return number_.counter->getNameAsString();
    const CallFrame& frame = *place.frame;
    const VarDecl* found = nullptr;
    const auto consider = [&](const VarDecl* variable, const Stmt& at) {
      if (variable != nullptr && variable->getType()->isIntegerType() && variable->isLocalVarDeclOrParm() &&
          found == nullptr && values_.value_before(at, *variable, frame) == number_.value)
        found = variable;
    };
    for_each_statement(place.expression, [&](const Stmt& part) { consider(variable_named_by(&part), part); });
    for (const auto& [helper, in] : index_.helpers) {
      if (in == &frame && values_.program.manager.isBeforeInTranslationUnit(helper->getBeginLoc(),
                                                                            place.expression->getBeginLoc()))
        for_each_statement(helper, [&](const Stmt& part) { consider(variable_named_by(&part), part); });
    }
    for (const FlatIndex::Digit& digit : index_.digits) {
      for (const ExpressionIn& other : digit.places) {
        if (other.frame == &frame)
          for_each_statement(other.expression,
                             [&](const Stmt& part) { consider(variable_named_by(&part), part); });
      }
    }
    return found != nullptr ? found->getNameAsString() : text.text_of(number_.starts.front());
  }

  void remove_helpers(KernelText& text) {
    const Program& program = values_.program;
    // The digits above the contiguous one keep their text, and with it what they are computed from.
    for (const FlatIndex::Digit& digit : llvm::drop_begin(index_.digits, contiguous_ + 1)) {
      for (const ExpressionIn& place :
           index_.helpers.empty() ? ArrayRef<ExpressionIn>() : ArrayRef(digit.places))
        rewrite_higher(digit, place, text);
    }
    for (const auto& [helper, frame] : index_.helpers) {
      const auto* declarations = dyn_cast<DeclStmt>(helper);
      std::optional<Splice> whole = statement_at(program, *helper);
      if (!whole || (declarations != nullptr && !declarations->isSingleDecl()))
        return text.refuse(helper->getBeginLoc(), "computes part of the index among other things");
      const StringRef before =
          file_text(program, program.manager.getExpansionLoc(helper->getBeginLoc())).take_front(whole->begin);
      StringRef kept = before.rtrim(" \t");
      if (kept.consume_back("\n")) kept.consume_back("\r");
      // A comment on the line before must not swallow what follows on this one.
      const StringRef after =
          file_text(program, program.manager.getExpansionLoc(helper->getBeginLoc())).drop_front(whole->end);
      const bool ends_line = after.ltrim(" \t\r").starts_with("\n");
      text.add(*frame, {ends_line ? kept.size() : whole->begin, whole->end, ""});
    }
  }

  void rewrite_higher(const FlatIndex::Digit& digit, const ExpressionIn& place, KernelText& text) {
    std::vector<std::string> lower;
    for (const FlatIndex::Digit* each = index_.digits.data(); each != &digit; ++each)
      lower.push_back(as_operand(spelling_of(*each->extent, text)));
    const std::string above =
        as_operand(number_at(place, text)) + " / " + as_operand(llvm::join(lower, " * "));
    text.replace(place, digit.extent ? above + " % " + as_operand(spelling_of(*digit.extent, text)) : above);
  }

  Evaluator& values_;
  const ThreadNumber& number_;
  const FlatIndex& index_;
  std::size_t contiguous_;
};

// One way to take the number apart anew, with the range of numbers for which it is right.
struct Reordering {
  Formula span;                  // the threads that run must be a multiple of it,
  bool is_exactly_span;          // or that very number
  std::optional<Formula> bound;  // below which they run; none if all do
  common::TextEdits edits;
};

void choose_reordering(const LaunchedKernel& kernel, const std::vector<Reordering>& ways,
                       const std::optional<Formula>& width, bool loops, const ProjectFacts& facts,
                       FixPlan& plan) {
  const std::vector<LaunchSite> sites = launches_of(kernel, facts, plan);
  const auto holds_at = [&](const Reordering& way, const LaunchSite& site) {
    if (way.bound) return loops || (site.evaluate(*way.bound) && site.covers(0, *site.evaluate(*way.bound)));
    const auto span = site.evaluate(way.span);
    return span && (way.is_exactly_span ? site.threads_along(0) == *span
                                        : site.threads_along(0).divided_by(*span).has_value());
  };
  for (const LaunchSite& site : sites) {
    if (width && site.evaluate(*width) != site.block.extents[0])
      return plan.refuse(site.place + " is not shown to launch the block that the kernel counts on");
  }
  for (const Reordering& way : ways) {
    if (llvm::all_of(sites, [&](const LaunchSite& site) { return holds_at(way, site); }))
      return plan.agree_on(kernel.place, way.edits);
  }
  if (sites.empty()) return;
  if (!ways.front().bound)
    return plan.refuse(sites.front().place + " is not shown to launch one thread for each element");
  plan.assumptions.insert(fmt::format("each launch of '{}' has a thread for every element", kernel.name));
  plan.agree_on(kernel.place, ways.front().edits);
}

std::size_t contiguous_digit(const SolitaryKernel& kernel, const FlatIndex& index) {
  std::vector<int> votes(index.digits.size());
  for (const PlacedAccess* access : kernel.wasteful) {
    std::vector<std::int64_t> steps(votes.size());
    for (const auto& [digit, step] : llvm::enumerate(steps))
      step = index.step_of(access->address, digit).value_or(INT64_MAX);
    const auto least = std::ranges::min_element(steps);
    if (*least != INT64_MAX && least != steps.begin())
      ++votes[static_cast<std::size_t>(least - steps.begin())];
  }
  return static_cast<std::size_t>(std::ranges::max_element(votes) - votes.begin());
}

// The numbers that the whole number stays below because of one test.
std::vector<Formula> bounds_from(const Formula& number, const Limit& limit) {
  std::vector<Formula> bounds = bounds_on(number, {limit});
  std::erase_if(bounds,
                [&](const Formula& each) { return number.atom() != nullptr && each.holds(*number.atom()); });
  return bounds;
}

// The iterations of a grid-stride loop go to other threads, so none may leave anything for the next. They are
// as independent as threads are, since any two may be run by different threads of another launch.
std::string why_order_matters(SolitaryKernel& kernel, const ThreadNumber& number) {
  const CallFrame& top = kernel.values.top();
  const auto place = [&](const Expr& at) { return kernel.values.program.place_name(at.getExprLoc()); };
  for (const PlacedAccess& access : kernel.accesses) {
    const bool is_within = runs_within(access.object, access.frame, *number.body, top);
    const VarDecl* variable =
        access.is_own() && access.source->frame == &top ? access.source->variable : nullptr;
    if (!is_within && access.writes && !access.is_own())
      return place(*access.object) + " writes outside the loop over the elements";
    if (is_within && holds_coordinates(access.address))
      return place(*access.object) + " depends on which thread takes the element";
    if (!is_within || variable == nullptr || variable == number.counter ||
        number.body->getSourceRange().fullyContains(variable->getLocation()))
      continue;
    const bool is_set_anew = llvm::any_of(history_of(*access.object, top.parents), [&](const Earlier& each) {
      return each.kind == Earlier::Kind::ran && runs_within(each.statement, &top, *number.body, top) &&
             value_given_to(*variable, *each.statement) != nullptr;
    });
    const bool differs =
        may_change(top.function.getBody(), *variable, top.parents) ||
        (variable->hasInit() && holds_statement(variable->getInit(), [&](const Stmt& part) {
           return isa<Expr>(part) && holds_coordinates(kernel.values.value(cast<Expr>(part), top));
         }));
    if (access.reads && differs && !is_set_anew &&
        !runs_within(access.object, access.frame, *number.step, top))
      return place(*access.object) + " depends on which thread takes the element";
  }
  for (const ExpressionIn& mention : kernel.coordinates.axes[0].mentions) {
    if (runs_within(mention.expression, mention.frame, *number.body, top) &&
        !runs_within(mention.expression, mention.frame, *number.step, top))
      return place(*mention.expression) + " depends on which thread takes the element";
  }
  return "";
}

void plan_reordering(SolitaryKernel& kernel, FixPlan& plan) {
  Evaluator& values = kernel.values;
  const AxisUse& x = kernel.coordinates.axes[0];
  const ThreadNumber number = number_of(kernel);
  if (!x.needs_blocks.empty()) return plan.refuse(x.needs_blocks);
  const FlatIndex index(values, number.value, number.starts);
  const std::size_t contiguous = index.digits.size() > 1 ? contiguous_digit(kernel, index) : 0;
  if (contiguous == 0 || index.digits[contiguous].places.empty())
    return plan.refuse(kernel.place() + " has no flat index whose / and % could change places");
  if (!index.obstacle.empty()) return plan.refuse(index.obstacle);
  if (number.loop != nullptr) plan.refuse(why_order_matters(kernel, number));

  const FlatIndex::Digit& digit = index.digits[contiguous];
  const std::vector<Limit> limits = limits_on(values, kernel.accesses);
  IndexReorderer reorderer(kernel, number, index, contiguous);
  std::vector<Reordering> ways;
  std::string why_not = kernel.place() + " does not show how many elements its flat index has";
  const auto add_way = [&](const Formula& extent, const std::optional<Formula>& bound, const Limit* guard) {
    const Formula span = digit.divisor * extent;
    if (llvm::any_of(index.tested_against, [&](const Formula& each) {
          return digit.extent ? !each.divided_by(span) : each != span;
        }))
      return;
    KernelText text = reorderer.with_extent(extent, guard);
    common::TextEdits edits = text.finish(plan.called_less);
    if (text.obstacle.empty()) ways.push_back({span, !digit.extent, bound, edits});
    if (!text.obstacle.empty()) why_not = text.obstacle;
  };
  for (const Limit& limit : limits) {
    for (const Formula& bound : bounds_from(number.value, limit)) {
      const auto extent = bound.divided_by(digit.divisor);
      const bool tests_digit = number.value - limit.negative != bound;
      if (digit.extent && extent && extent->divided_by(*digit.extent)) add_way(*digit.extent, bound, nullptr);
      if (!digit.extent && extent) add_way(*extent, bound, tests_digit ? &limit : nullptr);
    }
  }
  if (digit.extent && number.loop == nullptr) add_way(*digit.extent, std::nullopt, nullptr);
  if (!digit.extent && number.loop == nullptr) {
    // The launch tells which number it is. The divisor itself comes last, as it may only happen to be equal.
    std::vector<Formula> extents;
    for (const ParmVarDecl* each : kernel.function().parameters()) {
      if (each->getType()->isIntegerType())
        extents.emplace_back(Atom(Evaluator::parameter_name(each->getFunctionScopeIndex(), {})));
    }
    for (const PlacedAccess* access : kernel.wasteful) {
      if (const auto row = index.step_of(access->address, 0),
          column = index.step_of(access->address, contiguous);
          row && column)
        extents.emplace_back(*row / *column);
    }
    std::ranges::stable_partition(extents,
                                  [&](const Formula& each) { return !digit.divisor.divided_by(each); });
    for (const Formula& extent : extents) add_way(extent, std::nullopt, nullptr);
  }
  if (ways.empty()) return plan.refuse(why_not);
  const auto width = x.widths.empty()
                         ? std::nullopt
                         : std::optional(values.value(*x.widths.front().expression, *x.widths.front().frame));
  plan.completions.emplace_back(std::bind_front(choose_reordering,
                                                LaunchedKernel(values.program, kernel.function()), ways,
                                                width, number.loop != nullptr));
}

}  // namespace

void plan_fix(const Program& program, const common::FollowContiguous& fix, FixPlan& plan) {
  for_each_solitary_kernel(program, fix, plan,
                           [&](SolitaryKernel& kernel) { plan_reordering(kernel, plan); });
}

}  // namespace check
