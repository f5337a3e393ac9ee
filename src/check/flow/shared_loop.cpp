#include "check/flow/shared_loop.hpp"

#include "check/flow/memory_uses.hpp"

namespace check {

using namespace clang;

namespace {

// A jump that ends the loop early. One in a loop or switch of its own does not.
const Stmt* exit_from(const Stmt* statement, bool keeps_break) {
  if (statement == nullptr || isa<LambdaExpr>(statement)) return nullptr;
  if (isa<ReturnStmt, GotoStmt, LabelStmt>(statement) || (isa<BreakStmt>(statement) && !keeps_break))
    return statement;
  keeps_break |= isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt, SwitchStmt>(statement);
  for (const Stmt* child : statement->children()) {
    if (const Stmt* found = exit_from(child, keeps_break)) return found;
  }
  return nullptr;
}

bool sets(const Stmt* statement, const VarDecl& variable) {
  if (const auto* block = dyn_cast_or_null<CompoundStmt>(statement))
    return llvm::any_of(block->body(), [&](const Stmt* each) { return sets(each, variable); });
  if (const auto* branch = dyn_cast_or_null<IfStmt>(statement))
    return sets(branch->getThen(), variable) && sets(branch->getElse(), variable);
  if (const auto* loop = dyn_cast_or_null<ForStmt>(statement)) return sets(loop->getInit(), variable);
  const auto* whole = dyn_cast_or_null<Expr>(statement);
  const Stmt* bare = whole != nullptr ? whole->IgnoreImplicit() : statement;
  const CXXOperatorCallExpr* copy = as_plain_assignment(bare);
  return bare != nullptr && (copy != nullptr ? variable_named_by(copy->getArg(0)) == &variable
                                             : value_given_to(variable, *bare) != nullptr);
}

// The terms of a formula for which `is_wanted` holds.
Formula terms_where(const Formula& formula, llvm::function_ref<bool(const Formula&)> is_wanted) {
  Formula sum;
  for (const auto& [factors, times] : formula.terms()) {
    Formula term = times;
    for (const Atom& factor : factors) term = term * factor;
    if (is_wanted(term)) sum = sum + term;
  }
  return sum;
}

}  // namespace

bool lie_side_by_side(const PlacedAccess& a, const PlacedAccess& b) {
  const auto distance = (b.address - a.address).constant();
  return distance && a.size != 0 && b.size != 0 && (*distance >= a.size || -*distance >= b.size);
}

SharedLoop::SharedLoop(Evaluator& values, const ForStmt& statement, const CallFrame& in)
    : loop(statement), frame(in), values_(values) {
  // What it loads and what it stores are shown to be apart below.
  values.disregard_stores_in(&loop, &frame);
  read_header();
  std::vector<PlacedAccess> all;
  if (obstacle.empty()) {
    all = placed_accesses(values, loop.getBody(), frame);
    llvm::append_range(all, placed_accesses(values, loop.getCond(), frame));
    find_totals(all);
  }
  for (const PlacedAccess& access : all) {
    if (access.writes && access.is_own()) check_own(access);
    if (!access.is_own()) accesses.push_back(access);
  }
  for (const PlacedAccess& written : accesses) {
    for (const PlacedAccess& other : written.writes ? ArrayRef(accesses) : ArrayRef<PlacedAccess>())
      check_pair(written, other);
  }
  values.disregard_stores_in(nullptr, nullptr);
}

void SharedLoop::refuse(SourceLocation place, const std::string& reason) {
  if (obstacle.empty()) obstacle = values_.program.place_name(place) + " " + reason;
}

void SharedLoop::read_header() {
  const Expr* change = loop.getInc() != nullptr ? loop.getInc()->IgnoreParens() : nullptr;
  const auto* by_one = dyn_cast_or_null<UnaryOperator>(change);
  const auto* sum = dyn_cast_or_null<CompoundAssignOperator>(change);
  counter = variable_named_by(by_one != nullptr ? by_one->getSubExpr()
                              : sum != nullptr  ? sum->getLHS()
                                                : nullptr);
  const auto stride = counter != nullptr ? stride_of(*counter, loop, frame.parents) : std::nullopt;
  start = stride && loop.getInit() != nullptr ? value_given_to(*counter, *loop.getInit()) : nullptr;
  if (start != nullptr)
    step = stride->amount != nullptr ? values_.value(*stride->amount, frame).constant().value_or(0) : 1;
  if (step <= 0 || loop.getCond() == nullptr || !counter->getType()->isIntegerType() ||
      isa<InitListExpr>(start) || values_.program.context.isPromotableIntegerType(counter->getType()) ||
      !is_private(*counter, frame.function, frame.parents) ||
      (stride->is_downward && counter->getType()->isUnsignedIntegerType()))
    return refuse(loop.getBeginLoc(), "is not a loop that counts in constant steps");
  if (stride->is_downward) step = -step;
  const Formula count = values_.value_before(*loop.getBody(), *counter, frame);
  if (count.atom() == nullptr)
    return refuse(loop.getBeginLoc(), "is not a loop that counts in constant steps");
  count_ = *count.atom();
  first_ = values_.value(*start, frame);
  read_test(*loop.getCond());
  if (const Stmt* exit = exit_from(loop.getBody(), false)) refuse(exit->getBeginLoc(), "ends the loop early");
  for (const PlacedAccess& access : placed_accesses(values_, loop.getInit(), frame)) {
    if (access.writes && !access.is_own()) refuse(loop.getBeginLoc(), "writes to memory as it starts");
    if (!access.is_own()) accesses.push_back(access);
  }
  for (const PlacedAccess& access : placed_accesses(values_, loop.getInc(), frame)) {
    if (access.writes) check_own(access);
  }
}

void SharedLoop::read_test(const Expr& test) {
  const auto* both = dyn_cast<BinaryOperator>(test.IgnoreParenImpCasts());
  if (both != nullptr && both->getOpcode() == BO_LAnd) {
    read_test(*both->getLHS());
    return read_test(*both->getRHS());
  }
  if (&test != loop.getCond() && is_steady(values_.value(test, frame))) return;
  const std::optional<Limit> limit = limit_from(values_, test, frame, true);
  const std::int64_t slope = limit ? limit->negative.slope(count_).value_or(0).constant().value_or(0) : 0;
  // A lane that starts further on must fail the test if an earlier one does, and load nothing for it.
  if (slope == 0 || (slope > 0) != (step > 0) || !is_steady(limit->negative.replaced(count_, 0)))
    return refuse(test.getExprLoc(), "has an end that is not known when the loop starts");
  const bool starts_at_zero_or_later = first_.constant().value_or(-1) >= 0;
  if (slope == 1)
    length_ = limit->negative.replaced(count_, starts_at_zero_or_later ? Formula(0) : first_) * -1;
}

bool SharedLoop::is_declared_within(const PlacedAccess& access) const {
  const AtomSource& source = *access.source;
  if (source.variable == nullptr) return runs_within(source.since, source.frame, *loop.getBody(), frame);
  if (source.frame == &frame) {
    const SourceManager& manager = values_.program.manager;
    const SourceRange body = manager.getExpansionRange(loop.getBody()->getSourceRange()).getAsRange();
    return body.fullyContains(manager.getExpansionLoc(source.variable->getLocation()));
  }
  return source.frame != nullptr && source.frame->caller != nullptr &&
         runs_within(source.frame->call, source.frame->caller, loop, frame);
}

void SharedLoop::find_totals(std::vector<PlacedAccess>& all) {
  const std::function<void(const Stmt*)> search = [&](const Stmt* statement) {
    if (statement == nullptr) return;
    const std::size_t before = all.size();
    const auto* value = dyn_cast<Expr>(statement);
    const auto fold = value == nullptr || is_discarded(*value, frame.parents)
                          ? as_fold(values_.program, *statement)
                          : std::nullopt;
    if (fold) add_total(*fold, all);
    if (value != nullptr || all.size() != before) return;
    for (const Stmt* child : statement->children()) search(child);
  };
  search(loop.getBody());
  for (const Total& total : totals) {
    for (const PlacedAccess& target :
         total.place ? std::vector{total.target, *total.place} : std::vector{total.target}) {
      const auto check = [&](const PlacedAccess& other) {
        if (other.base == target.base
                ? !lie_side_by_side(target, other)
                : target.is_own() && !other.is_own() &&
                      !is_private(*target.source->variable, target.source->frame->function,
                                  target.source->frame->parents))
          refuse(other.object->getExprLoc(), "uses a total while the loop is still adding to it");
        if (other.base != target.base && !target.is_own() && !other.is_own())
          must_be_apart.emplace_back(target, other);
      };
      llvm::for_each(all, check);
      for (const Total& other : totals) {
        if (&other != &total) check(other.target);
        if (&other != &total && other.place) check(*other.place);
      }
    }
  }
}

// It takes the total's accesses out of `all`.
void SharedLoop::add_total(const Fold& fold, std::vector<PlacedAccess>& all) {
  const auto access_to = [&](const Expr* object) -> std::optional<PlacedAccess> {
    const auto found = llvm::find_if(
        all, [&](const PlacedAccess& each) { return each.object == object && each.frame == &frame; });
    const auto is_inner = [&](const Stmt& part) {
      const VarDecl* variable = variable_named_by(&part);
      return variable != nullptr && loop.getSourceRange().fullyContains(variable->getLocation());
    };
    const bool stays = found != all.end() && found->source != nullptr && is_steady(found->address) &&
                       !holds_statement(object, is_inner) &&
                       (!found->is_own() || (found->source->variable != nullptr &&
                                             found->source->frame != nullptr && !is_declared_within(*found)));
    return stays ? std::optional(*found) : std::nullopt;
  };
  Total total{fold, access_to(fold.totals.front()).value_or(PlacedAccess{})};
  if (total.target.object == nullptr || (!total.target.is_own() && fold.kind != Fold::Kind::sum)) return;
  if (fold.notes_place != nullptr) {
    total.place = access_to(fold.notes_place->getLHS()->IgnoreParens());
    // Of equal values the first is kept, which is the one with the lowest place.
    const Formula offset = values_.value(*fold.notes_place->getRHS(), frame) - count_;
    if (!total.place || !total.place->is_own() || !is_steady(offset) || step < 0) return;
  }
  const auto known =
      llvm::find_if(totals, [&](const Total& each) { return each.target.address == total.target.address; });
  if (known != totals.end() && (known->fold.kind != fold.kind || known->place || total.place)) return;
  std::erase_if(all, [&](const PlacedAccess& each) {
    return each.frame == &frame &&
           (llvm::is_contained(fold.totals, each.object->IgnoreImplicit()->IgnoreParenImpCasts()) ||
            (total.place && each.object == total.place->object));
  });
  total.target.reads = total.target.writes = true;
  if (known == totals.end()) return totals.push_back(total);
  llvm::append_range(known->fold.totals, fold.totals);
}

// A variable from outside the loop must be set anew in each iteration, and again before any later use.
void SharedLoop::check_own(const PlacedAccess& written) {
  if (is_declared_within(written)) return;
  const VarDecl* variable = written.source->variable;
  if (variable == nullptr || written.source->frame != &frame ||
      !is_private(*variable, frame.function, frame.parents))
    return refuse(written.object->getExprLoc(), "carries a value from one iteration to the next");
  for (const DeclRefExpr* mention : mentions_of(*variable, frame.function.getBody())) {
    const bool is_inside =
        runs_within(mention, &frame, loop, frame) && !runs_within(mention, &frame, *loop.getInit(), frame);
    if (use_of(*mention, frame.parents) == ObjectUse::written || (is_inside && variable == counter)) continue;
    const std::vector<Earlier> history = history_of(*mention, frame.parents);
    const auto latest = llvm::find_if(history, [&](const Earlier& each) {
      return runs_within(&loop, &frame, *each.statement, frame) ||
             (each.kind == Earlier::Kind::ran && sets(each.statement, *variable));
    });
    const auto jumps = [](const Stmt& part) { return isa<LabelStmt, SwitchCase, LambdaExpr>(part); };
    if (latest != history.end() ? runs_within(&loop, &frame, *latest->statement, frame)
                                : holds_statement(frame.function.getBody(), jumps))
      return refuse(
          mention->getLocation(),
          fmt::format("needs the value that an earlier iteration left in '{}'", variable->getNameAsString()));
  }
}

// Whether each iteration has a stretch of the array to itself, which holds both.
bool SharedLoop::stay_in_own_stretch(const PlacedAccess& a, const PlacedAccess& b) const {
  const auto slope = a.address.slope(count_);
  if (!slope || slope != b.address.slope(count_) || !is_steady(*slope) || a.size == 0 || b.size == 0)
    return false;
  const Formula stretch = *slope * step;
  // What an inner loop adds lies within the stretch, if that loop counts from 0 to the stretch's length.
  std::vector<Formula> starts;
  for (const PlacedAccess* access : {&a, &b}) {
    Formula rest = access->address.replaced(count_, 0);
    for (const Limit& limit :
         is_steady(rest) ? std::vector<Limit>() : limits_at(values_, access->object, access->frame)) {
      const Formula inner =
          terms_where(limit.negative, [&](const Formula& term) { return !is_steady(term); });
      const AtomSource* source = inner.atom() != nullptr ? values_.source_of(*inner.atom()) : nullptr;
      const auto* inner_loop = source != nullptr && source->variable != nullptr
                                   ? dyn_cast_or_null<ForStmt>(source->since)
                                   : nullptr;
      const auto stride = inner_loop != nullptr && inner_loop != &loop && inner_loop->getInit() != nullptr
                              ? stride_of(*source->variable, *inner_loop, source->frame->parents)
                              : std::nullopt;
      const Expr* from = stride && stride->amount == nullptr && !stride->is_downward
                             ? value_given_to(*source->variable, *inner_loop->getInit())
                             : nullptr;
      if (from != nullptr && values_.value(*from, *source->frame) == 0 &&
          (inner - limit.negative) * access->size == *slope && rest.slope(*inner.atom()) == access->size)
        rest = rest.replaced(*inner.atom(), 0);
    }
    if (!is_steady(rest)) return false;
    starts.push_back(rest);
  }
  const bool has_inner =
      starts[0] != a.address.replaced(count_, 0) || starts[1] != b.address.replaced(count_, 0);
  const Formula apart = starts[1] - starts[0];
  if (has_inner)
    return apart == 0 && a.size == b.size &&
           (stretch.constant() || starts[0] != a.address.replaced(count_, 0));
  // Rows of the loop's whole length meet only in the same column.
  const Formula within_row =
      length_ ? terms_where(apart, [&](const Formula& term) { return !term.divided_by(*slope * *length_); })
              : apart;
  const auto distance = (length_ && apart.divided_by(*slope * *length_) ? Formula(0) : within_row).constant();
  if (!stretch.constant() || !distance || (*distance != 0 && within_row != apart)) return false;
  return std::max(a.size, *distance + b.size) - std::min<std::int64_t>(0, *distance) <=
         std::abs(*stretch.constant());
}

void SharedLoop::check_pair(const PlacedAccess& written, const PlacedAccess& other) {
  const SourceLocation place = written.object->getExprLoc();
  if (written.source == nullptr || written.source->kind == AtomSource::Kind::uncertain)
    return refuse(place, "prints, or writes through a pointer that is not followed");
  if (written.atomic != nullptr && !is_discarded(*written.atomic, written.frame->parents))
    return refuse(place, "needs what an atomic operation returns");
  if (written.atomic != nullptr && other.atomic != nullptr) {
    const StringRef operation = atomic_operation(values_.program, *written.atomic);
    if (operation == atomic_operation(values_.program, *other.atomic) && !operation.starts_with("Exch") &&
        !operation.starts_with("CAS"))
      return;
  }
  if (written.base != other.base) return void(must_be_apart.emplace_back(written, other));
  if (!stay_in_own_stretch(written, other))
    refuse(place, &written == &other ? "may write one element in several iterations"
                                     : "may write what another iteration uses at " +
                                           values_.program.place_name(other.object->getExprLoc()));
}

std::optional<std::int64_t> SharedLoop::step_of(const PlacedAccess& access) const {
  return (access.address.slope(count_).value_or(count_) * step).constant();
}

bool SharedLoop::has_same_lanes(const PlacedAccess& mine, const SharedLoop& other, const PlacedAccess& theirs,
                                const Stmt* outer, const CallFrame* outer_frame) const {
  const std::int64_t bytes = step_of(mine).value_or(0);
  const Formula from = mine.address.replaced(count_, first_),
                other_from = theirs.address.replaced(other.count_, other.first_);
  if (bytes == 0 || other.step_of(theirs) != bytes || mine.size != theirs.size || mine.size == 0 ||
      mine.size > std::abs(bytes) || !is_steady(from) || !other.is_steady(other_from))
    return false;
  const auto changes = [&](const Formula& term) {
    return outer != nullptr && values_.varies_in(term, *outer, *outer_frame);
  };
  const Formula row =
      length_ && length_ == other.length_ && step == 1 && other.step == 1 && !changes(*length_)
          ? *length_ * bytes
          : 0;
  return llvm::all_of(std::array{from - other_from, terms_where(from, changes)},
                      [&](const Formula& shift) { return shift == 0 || shift.divided_by(row).has_value(); });
}

}  // namespace check
