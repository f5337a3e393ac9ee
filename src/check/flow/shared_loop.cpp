#include "check/flow/shared_loop.hpp"

#include "check/flow/memory_uses.hpp"

namespace check {

using namespace clang;

namespace {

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

// Such as ".v.x" or "[2]", for the number that lies so far into a variable. None if it is not public.
std::optional<std::string> path_to(QualType type, std::int64_t offset, QualType sought,
                                   const ASTContext& context) {
  if (offset == 0 && context.hasSameUnqualifiedType(type, sought)) return "";
  const auto size_of = [&](QualType part) { return context.getTypeSizeInChars(part).getQuantity(); };
  if (const ConstantArrayType* array = context.getAsConstantArrayType(type)) {
    const std::int64_t size = std::max<std::int64_t>(1, size_of(array->getElementType()));
    const auto rest = path_to(array->getElementType(), offset % size, sought, context);
    return rest ? std::optional(fmt::format("[{}]{}", offset / size, *rest)) : std::nullopt;
  }
  const RecordDecl* record = type->getAsRecordDecl();
  if (record == nullptr || record->isUnion()) return std::nullopt;
  for (const FieldDecl* field : record->fields()) {
    const std::int64_t within = offset - offset_of_field(*field);
    if (within < 0 || within >= size_of(field->getType()) || field->isBitField() ||
        field->getAccess() != AS_public || plain_name(*field).empty())
      continue;
    if (const auto rest = path_to(field->getType(), within, sought, context))
      return "." + field->getNameAsString() + *rest;
  }
  return std::nullopt;
}

}  // namespace

bool lie_side_by_side(const PlacedAccess& a, const PlacedAccess& b) {
  const auto distance = (b.address - a.address).constant();
  return distance && a.size != 0 && b.size != 0 && (*distance >= a.size || -*distance >= b.size);
}

SharedLoop::SharedLoop(Evaluator& values, const Stmt& statement, const CallFrame& in,
                       std::optional<Formula> stride, bool may_break)
    : CountedLoop(values, statement, in) {
  stride_ = std::move(stride);
  // What it loads and what it stores are shown to be apart below.
  values.disregard_stores_in(&loop, &frame);
  read_header(may_break);
  std::vector<PlacedAccess> all;
  if (obstacle.empty()) {
    check_clauses();
    all = placed_accesses(values, body, frame);
    llvm::append_range(all, placed_accesses(values, test, frame));
    for (PlacedAccess& access : all) access.address = in_counts(access.address);
    find_totals(body, frame, all);
    check_totals(all);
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

void SharedLoop::check_clauses() {
  for (const PlacedAccess& access : placed_accesses(values_, first_clause, frame)) {
    if (access.writes && !access.is_own()) refuse(loop.getBeginLoc(), "writes to memory as it starts");
    if (!access.is_own()) accesses.push_back(access);
  }
  for (const PlacedAccess& access : placed_accesses(values_, last_clause, frame)) {
    if (!access.is_own() || (access.writes && !steps(access.source->variable)))
      return refuse(loop.getBeginLoc(), "is not a loop that counts in constant steps");
    if (access.writes) check_own(access);
  }
  for (const Stepper& each : steppers) {
    if (each.start == nullptr) check_set_anew(*each.variable, loop);
  }
}

bool SharedLoop::is_declared_within(const PlacedAccess& access) const {
  const AtomSource& source = *access.source;
  if (source.variable == nullptr) return runs_within(source.since, source.frame, *body, frame);
  if (source.frame == &frame) {
    const SourceManager& manager = values_.program.manager;
    const SourceRange text = manager.getExpansionRange(body->getSourceRange()).getAsRange();
    return text.fullyContains(manager.getExpansionLoc(source.variable->getLocation()));
  }
  return source.frame != nullptr && source.frame->caller != nullptr &&
         runs_within(source.frame->call, source.frame->caller, loop, frame);
}

void SharedLoop::find_totals(const Stmt* statement, const CallFrame& in, std::vector<PlacedAccess>& all) {
  if (statement == nullptr ||
      llvm::any_of(steppers, [&](const Stepper& each) { return each.change == statement; }))
    return;
  const std::size_t before = all.size();
  const auto* value = dyn_cast<Expr>(statement);
  if (value != nullptr && !is_discarded(*value, in.parents)) return;
  if (const auto fold = as_fold(values_.program, *statement)) add_total(*fold, in, all);
  if (all.size() != before) return;
  if (value == nullptr) {
    for (const Stmt* child : statement->children()) find_totals(child, in, all);
  } else if (const auto sums = as_field_sums(values_, *value, in)) {
    add_totals(*sums, all);
  } else if (const auto* call = dyn_cast<CallExpr>(value->IgnoreImplicit())) {
    // As the `+=` of a vector does.
    if (const CallFrame* callee = values_.enter(*call, in))
      find_totals(callee->function.getBody(), *callee, all);
  }
}

// An update of each field takes the place of the statement's accesses to the whole struct.
void SharedLoop::add_totals(const FieldSums& sums, std::vector<PlacedAccess>& all) {
  const CallFrame& callee = *sums.callee;
  const auto written = llvm::find_if(all, [&](const PlacedAccess& each) {
    return each.object == sums.total && each.frame == callee.caller;
  });
  if (written == all.end() || !written->is_own()) return;
  const PlacedAccess whole = std::move(*written);
  all.erase(written);
  std::erase_if(all, [&](const PlacedAccess& each) {
    const bool is_argument =
        each.frame == callee.caller && lies_within(each.object, callee.call, each.frame->parents) &&
        variable_named_by(each.object->IgnoreParenImpCasts()) == variable_named_by(sums.total);
    return is_argument || (each.frame == &callee && llvm::is_contained(sums.terms, each.object));
  });
  for (const Expr* term : sums.terms) {
    all.push_back({term, &callee, whole.address + offset_of_field(*field_named_by(term)),
                   values_.program.context.getTypeSizeInChars(term->getType()).getQuantity(), whole.base,
                   whole.source, true, true});
    add_total({Fold::Kind::sum, {term}}, callee, all);
  }
}

std::string SharedLoop::name_in_loop(const PlacedAccess& own) const {
  if (!own.is_own() || own.source->frame != &frame || mentions_of(*own.source->variable, body).empty())
    return "";
  const VarDecl& variable = *own.source->variable;
  const auto offset = (own.address - *own.base).constant();
  const auto path = offset
                        ? path_to(variable.getType(), *offset, own.object->getType(), values_.program.context)
                        : std::nullopt;
  return path ? variable.getNameAsString() + *path : "";
}

void SharedLoop::check_totals(const std::vector<PlacedAccess>& others) {
  // What the kernel is given, and a global variable, cannot be a variable of the thread's own.
  const auto may_be_own = [](const PlacedAccess& access) {
    return access.source == nullptr ||
           llvm::is_contained({AtomSource::Kind::stored, AtomSource::Kind::uncertain}, access.source->kind);
  };
  for (const Total& total : totals) {
    for (const PlacedAccess& target :
         total.place ? std::vector{total.target, *total.place} : std::vector{total.target}) {
      const auto check = [&](const PlacedAccess& other) {
        if (other.base == target.base
                ? !lie_side_by_side(target, other)
                : target.is_own() && may_be_own(other) &&
                      !is_private(*target.source->variable, target.source->frame->function,
                                  target.source->frame->parents))
          refuse(other.object->getExprLoc(), "uses a total while the loop is still adding to it");
        if (other.base != target.base && !target.is_own() && !other.is_own())
          must_be_apart.emplace_back(target, other);
      };
      llvm::for_each(others, check);
      for (const Total& other : totals) {
        if (&other != &total) check(other.target);
        if (&other != &total && other.place) check(*other.place);
      }
    }
  }
}

// It takes the total's accesses out of `all`.
void SharedLoop::add_total(const Fold& fold, const CallFrame& in, std::vector<PlacedAccess>& all) {
  const auto access_to = [&](const Expr* object) -> std::optional<PlacedAccess> {
    const auto found = llvm::find_if(
        all, [&](const PlacedAccess& each) { return each.object == object && each.frame == &in; });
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
  // What each iteration sets before it adds to it is scratch.
  const auto sets_it_first = [&](const Earlier& each) {
    return each.kind == Earlier::Kind::ran && runs_within(each.statement, &in, *body, frame) &&
           sets(each.statement, *total.target.source->variable);
  };
  if (total.target.is_own() && &in == &frame &&
      llvm::any_of(history_of(*fold.totals.front(), in.parents), sets_it_first))
    return;
  if (&in != &frame) total.name = name_in_loop(total.target);
  const auto reads_it = [&](const PlacedAccess& each) {
    return each.reads && each.base == total.target.base;
  };
  if ((&in != &frame && (total.name.empty() || fold.notes_place != nullptr)) ||
      (fold.is_flag && llvm::any_of(all, reads_it)))
    return;
  // The lanes' bits are joined, so a number that is set to 1 must have no others.
  if (fold.is_flag && fold.kind == Fold::Kind::any_bits && !fold.totals.front()->getType()->isBooleanType() &&
      (&in != &frame || variable_named_by(fold.totals.front()) != total.target.source->variable ||
       values_.value_before(loop, *total.target.source->variable, frame) != 0))
    return;
  if (fold.notes_place != nullptr) {
    total.place = access_to(fold.notes_place->getLHS()->IgnoreParens());
    // Of equal values the first is kept, which is the one with the lowest place.
    const Formula offset = in_counts(values_.value(*fold.notes_place->getRHS(), frame)) - count_;
    if (!total.place || !total.place->is_own() || !is_steady(offset) || step < 0) return;
  }
  const auto known =
      llvm::find_if(totals, [&](const Total& each) { return each.target.address == total.target.address; });
  if (known != totals.end() &&
      (known->fold.kind != fold.kind || known->fold.is_flag != fold.is_flag || known->place || total.place))
    return;
  std::erase_if(all, [&](const PlacedAccess& each) {
    return each.frame == &in &&
           (llvm::is_contained(fold.totals, each.object->IgnoreImplicit()->IgnoreParenImpCasts()) ||
            (total.place && each.object == total.place->object));
  });
  total.target.reads = total.target.writes = true;
  if (known == totals.end()) return totals.push_back(total);
  llvm::append_range(known->fold.totals, fold.totals);
  if (!total.name.empty()) known->name = total.name;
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
        runs_within(mention, &frame, loop, frame) && !lies_within(mention, first_clause, frame.parents);
    if (use_of(*mention, frame.parents) != ObjectUse::written && !(is_inside && steps(variable)))
      check_set_anew(*variable, *mention);
  }
}

void SharedLoop::check_set_anew(const VarDecl& variable, const Stmt& use) {
  const std::vector<Earlier> history = history_of(use, frame.parents);
  const auto latest = llvm::find_if(history, [&](const Earlier& each) {
    return runs_within(&loop, &frame, *each.statement, frame) ||
           (each.kind == Earlier::Kind::ran && sets(each.statement, variable));
  });
  const auto jumps = [](const Stmt& part) { return isa<LabelStmt, SwitchCase, LambdaExpr>(part); };
  if (latest != history.end() ? !runs_within(&loop, &frame, *latest->statement, frame)
                              : !holds_statement(frame.function.getBody(), jumps))
    return;
  const std::string reason =
      fmt::format("needs the value that an earlier iteration left in '{}'", variable.getNameAsString());
  const auto stepper = std::ranges::find(steppers, &variable, &Stepper::variable);
  if (stepper == steppers.end() || !variable.getType()->isIntegerType())
    return refuse(use.getBeginLoc(), reason);
  outlasting.try_emplace(static_cast<std::size_t>(stepper - steppers.begin()),
                         values_.program.place_name(use.getBeginLoc()) + " " + reason);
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
