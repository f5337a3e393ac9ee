#include "check/fixes/held_values.hpp"

#include "check/fixes/loop_text.hpp"
#include "check/flow/ranges.hpp"
#include "check/flow/symbols.hpp"

namespace check {

using namespace clang;

namespace {

std::string without_spaces(std::string text) {
  std::erase_if(text, [](char each) { return llvm::isSpace(each); });
  return text;
}

// A number, or a few of one type, such as a float3.
bool fits_in_registers(QualType type, const ASTContext& context) {
  constexpr std::size_t most_parts = 4;
  if (type.isVolatileQualified() || type->isArrayType()) return false;
  const RecordDecl* record = record_of(type);
  if (record == nullptr) return type->isArithmeticType();
  const std::vector<QualType> parts = parts_of(*record);
  return !record->isUnion() && type.isTriviallyCopyableType(context) && !parts.empty() &&
         parts.size() <= most_parts && llvm::all_of(parts, [&](QualType part) {
           return part->isArithmeticType() && part == parts.front();
         });
}

std::vector<const FieldDecl*> fields_on_way_to(const Expr& access) {
  std::vector<const FieldDecl*> fields;
  for (const auto* member = dyn_cast<MemberExpr>(&access);
       member != nullptr && field_named_by(member) != nullptr;) {
    if (field_named_by(member)->getType()->isReferenceType()) break;
    fields.push_back(field_named_by(member));
    member = member->isArrow() ? nullptr : dyn_cast<MemberExpr>(member->getBase()->IgnoreParenImpCasts());
  }
  return fields;
}

// Two structs of one type are the same or apart, so their different fields never overlap.
bool are_different_fields(const Expr& a, const Expr& b) {
  return llvm::any_of(fields_on_way_to(a), [&](const FieldDecl* one) {
    return llvm::any_of(fields_on_way_to(b), [&](const FieldDecl* other) {
      return one != other && one->getParent() == other->getParent() && !one->getParent()->isUnion();
    });
  });
}

class LoopValues {
 public:
  LoopValues(const Program& program, const FunctionDecl& function, const Stmt& loop, const MemoryUses& uses,
             std::set<std::string>& names)
      : program_(program),
        function_(function),
        loop_(loop),
        uses_(uses),
        text_(program, function, loop, uses),
        names_(names) {}

  void add_to(HeldLoop& held, const common::HoldInRegisters& fix) {
    const std::optional<std::string> runs = text_.runs();
    held.runs = runs.value_or("");
    const bool returns = holds_statement(&loop_, [](const Stmt& part) { return isa<ReturnStmt>(part); });
    for (const Group& group : groups()) {
      const bool is_requested = llvm::any_of(group.mentions, [&](const Mention& each) {
        return covers_any(program_, each.use->site->getSourceRange(), fix.accesses);
      });
      if (group.is_written() ? returns : !is_requested) continue;
      if (std::optional<HeldValue> value = held_value(group, runs.has_value(), fix.keeps_order)) {
        value->is_requested = is_requested;
        held.values.push_back(*value);
      }
    }
  }

 private:
  struct Mention {
    const MemoryUse* use;
    const Expr* object;  // that is held, of which the use may be a field
  };
  struct Group {
    std::string text;
    std::vector<Mention> mentions;

    const Expr& object() const { return *mentions.front().object; }
    bool is_written() const {
      return llvm::any_of(mentions, [](const Mention& each) { return each.use->writes; });
    }
  };

  bool can_hold(const MemoryUse& use) const {
    const Expr& object = *use.site;
    // A default argument is written elsewhere.
    if (!text_.parents.hasParent(&object)) return false;
    if (!use.is_exact() || !fits_in_registers(object.getType(), program_.context) ||
        object.refersToBitField())
      return false;
    const VarDecl* base = base_of(use.access);
    if (base != nullptr && base->hasLocalStorage() && !is_marked(*base, "shared") &&
        !base->getType()->isPointerType() && !base->getType()->isReferenceType())
      return false;
    // A function that is lent the value must not tell the copy from it, as it might by a reference that it
    // returns.
    const Stmt* parent = text_.parents.getParentIgnoreParenImpCasts(const_cast<Expr*>(&object));
    if (const auto* member = dyn_cast<MemberExpr>(parent)) parent = text_.parents.getParent(member);
    const auto* call = dyn_cast<CallExpr>(parent);
    if (call == nullptr || use_of(object, text_.parents) == ObjectUse::read) return true;
    const auto* operation = dyn_cast<CXXOperatorCallExpr>(call);
    const bool is_whole = !use.writes || (operation != nullptr && operation->isAssignmentOp());
    return is_whole &&
           (is_discarded(*call, text_.parents) || (call->isPRValue() && !call->getType()->isPointerType()));
  }

  std::vector<Group> groups() const {
    std::map<std::string, Group> by_text;
    for (const bool takes_structs : {true, false}) {
      for (const MemoryUse& use : uses_.all) {
        if (use.site->getType()->isRecordType() != takes_structs || !can_hold(use)) continue;
        const Expr* object = use.site;
        const auto* member = dyn_cast<MemberExpr>(object);
        const Expr* whole =
            member != nullptr && !member->isArrow() ? member->getBase()->IgnoreParens() : nullptr;
        if (whole != nullptr && by_text.contains(without_spaces(text_.before(*whole).value_or(""))))
          object = whole;
        const std::optional<std::string> text = text_.before(*object);
        if (text)
          by_text.try_emplace(without_spaces(*text), Group{*text})
              .first->second.mentions.push_back({&use, object});
      }
    }
    std::vector<Group> groups;
    groups.reserve(by_text.size());
    for (const auto& [key, group] : by_text) groups.push_back(group);
    std::ranges::sort(groups, {}, [](const Group& group) { return group.mentions.front().use; });
    return groups;
  }

  // Whether the same access has been made on the way to the loop.
  bool is_touched_before(const Group& group) const {
    const Stmt* loop =
        isa<AttributedStmt>(text_.parents.getParent(&loop_)) ? text_.parents.getParent(&loop_) : &loop_;
    const auto* block = dyn_cast<CompoundStmt>(text_.parents.getParent(loop));
    if (block == nullptr || block->body_front() == loop) return false;
    const Stmt* previous = *std::prev(llvm::find(block->body(), loop));
    const auto* assignment = dyn_cast<BinaryOperator>(previous);
    return assignment != nullptr && assignment->isAssignmentOp() &&
           !assignment->getLHS()->HasSideEffects(program_.context) &&
           !assignment->getRHS()->HasSideEffects(program_.context) &&
           without_spaces(program_.text(assignment->getLHS()->getSourceRange()).str()) ==
               without_spaces(group.text);
  }

  // The first statement of its block from which the use is sure to run, and where that block ends.
  std::optional<std::pair<Turn, std::size_t>> turn_before(const MemoryUse& use) const {
    const ParentMap& parents = text_.parents;
    const auto is_statement = [&](const Stmt* part) {
      const Stmt* parent = parents.getParent(part);
      return isa<CompoundStmt>(parent) ||
             (isa<Expr>(part) ? !isa<Expr>(parent) && is_discarded(*cast<Expr>(part), parents)
                              : isa<IfStmt>(part));
    };
    const Stmt* statement = use.site;
    while (statement != &loop_ && !is_statement(statement)) statement = parents.getParent(statement);
    const auto* outer = dyn_cast<ForStmt>(parents.getParent(statement));
    const std::optional<Splice> own = statement_at(program_, *statement);
    if (!own || isa<ForStmt, WhileStmt, DoStmt>(statement) ||
        (outer != nullptr && outer->getBody() != statement) || !always_runs(*use.site, *statement, parents))
      return std::nullopt;
    const auto* block = dyn_cast<CompoundStmt>(parents.getParent(statement));
    if (block == nullptr) return std::pair(Turn{{own->begin, own->end, " "}, true}, own->end);
    // A label of a `switch` leads past what comes before it.
    const bool is_straight = !isa<SwitchStmt>(parents.getParent(block));
    const auto* at = llvm::find(block->body(), statement);
    while (is_straight && at != block->body_begin() && isa<Expr>(at[-1]) && statement_at(program_, *at[-1]))
      --at;
    Splice first = *statement_at(program_, **at);
    first.text = break_before(program_, program_.manager.getExpansionLoc((*at)->getBeginLoc()));
    return std::pair(Turn{first, false},
                     is_straight ? region_of(program_, block->getSourceRange()).end : own->end);
  }

  // The address may be invalid, or another thread's, unless the old code would have used it.
  bool add_turns(const Group& group, HeldValue& value) {
    std::vector<std::pair<std::size_t, std::size_t>> loaded;
    for (const Mention& each : group.mentions) {
      const auto turn = each.use->writes ? turn_before(*each.use) : std::nullopt;
      if (each.use->writes && !turn) return false;
      if (!turn) continue;
      value.turns.insert(turn->first);
      loaded.emplace_back(turn->first.statement.begin, turn->second);
    }
    std::string& flag = flags_[value.turns];
    value.flag = flag = flag.empty() ? unused_name(program_, function_, "changed", names_) : flag;
    return value.late_load.empty() || llvm::all_of(value.mentions, [&](const Splice& mention) {
             return llvm::any_of(loaded, [&](const auto& text) {
               return text.first <= mention.begin && mention.end <= text.second;
             });
           });
  }

  bool is_only_added_to(const Group& group) const {
    const QualType type = group.object().getType();
    return type->isArithmeticType() && !type->isBooleanType() &&
           llvm::all_of(group.mentions, [&](const Mention& each) {
             const auto* update = dyn_cast<Expr>(text_.parents.getParentIgnoreParens(each.object));
             const auto* sum = dyn_cast_or_null<CompoundAssignOperator>(update);
             const bool adds =
                 sum != nullptr
                     ? llvm::is_contained({BO_AddAssign, BO_SubAssign}, sum->getOpcode()) &&
                           sum->getComputationResultType()->isIntegerType() == type->isIntegerType()
                     : isa_and_nonnull<UnaryOperator>(update) &&
                           cast<UnaryOperator>(update)->isIncrementDecrementOp();
             return adds && is_discarded(*update, text_.parents);
           });
  }

  std::optional<HeldValue> held_value(const Group& group, bool can_test, bool keeps_order) {
    const auto in_first_iteration = [&](bool must_write) {
      return can_test && llvm::any_of(group.mentions, [&](const Mention& each) {
               return (each.use->writes || !must_write) && always_runs(*each.use->site, loop_, text_.parents);
             });
    };
    const bool is_set_before = is_touched_before(group);
    const bool is_read_early = is_set_before || in_first_iteration(false);
    const bool is_always_stored = is_set_before || in_first_iteration(true);
    const std::string type = written_type(program_, function_, group.object().getType());
    if (!is_read_early && (!group.is_written() || type.empty())) return std::nullopt;

    HeldValue value{.needs_iteration = is_read_early && !is_set_before};
    const std::string name = unused_name(program_, function_, name_for_access(group.text), names_);
    for (const Mention& each : group.mentions) {
      std::optional<Splice> place = written_at(program_, each.object->getSourceRange());
      if (!place) return std::nullopt;
      value.mentions.push_back({place->begin, place->end, name});
    }
    const char* zero = group.object().getType()->isRecordType() ? "{}" : "0";
    value.declaration = fmt::format("{}{} {} = {};", group.is_written() ? "" : "const ",
                                    type.empty() ? "auto" : type, name, is_read_early ? group.text : zero);
    // A load within the loop would keep the compiler from overlapping its iterations.
    const bool is_rounded = group.object().getType()->isFloatingType();
    const bool starts_from_zero = !is_read_early && is_only_added_to(group) && !(is_rounded && keeps_order);
    value.reorders_arithmetic = starts_from_zero && is_rounded;
    if (!is_read_early && !starts_from_zero) value.late_load = fmt::format("{} = {};", name, group.text);
    if (group.is_written())
      value.store = fmt::format("{} {}= {};", group.text, starts_from_zero ? "+" : "", name);
    if (group.is_written() && !is_always_stored && !add_turns(group, value)) return std::nullopt;
    add_rivals(group, is_read_early, value);
    return value;
  }

  void add_rivals(const Group& group, bool is_read_early, HeldValue& value) const {
    std::vector<const MemoryUse*> loads = text_.loads_for(group.object());
    const bool has_address = is_read_early || loads.empty();
    for (const MemoryUse& other : uses_.all) {
      if (llvm::any_of(group.mentions, [&](const Mention& each) { return each.use == &other; })) continue;
      // What its address is computed from must stay as well.
      for (const MemoryUse* load : loads) {
        if (other.writes && !are_different_fields(*load->access.expression, *other.access.expression))
          value.rivals.push_back({never_overlap(program_, load->access, other.access), ""});
      }
      if ((!other.writes && !group.is_written()) ||
          are_different_fields(group.object(), *other.access.expression) ||
          (other.is_exact() && are_different_elements(group.object(), *other.site)))
        continue;
      value.rivals.push_back({never_overlap(program_, {&group.object(), &function_}, other.access),
                              has_address ? test_for(group, other) : ""});
    }
  }

  // As `f[3 * i]` and `f[3 * i + 1]`.
  bool are_different_elements(const Expr& a, const Expr& b) const {
    const auto split = [&](const Expr& access) -> std::optional<std::pair<std::string, double>> {
      const auto* element = dyn_cast<ArraySubscriptExpr>(&access);
      if (element == nullptr || !text_.before(access) || !text_.before(*element->getBase()))
        return std::nullopt;
      const Expr* index = element->getIdx()->IgnoreParenImpCasts();
      const auto* sum = dyn_cast<BinaryOperator>(index);
      const auto number = [&](const Expr* part) {
        return isa<IntegerLiteral>(part->IgnoreImpCasts()) && part->getBeginLoc().isFileID()
                   ? constant_value(part, program_.context)
                   : std::nullopt;
      };
      const std::string base = *text_.before(*element->getBase());
      if (const auto constant = number(index)) return std::pair(base, *constant);
      const auto added = sum != nullptr && sum->getOpcode() == BO_Add ? number(sum->getRHS()) : std::nullopt;
      const std::optional<std::string> rest = text_.before(added ? *sum->getLHS() : *index);
      if (!rest) return std::nullopt;
      return std::pair(without_spaces(base + "[" + *rest), added.value_or(0));
    };
    const auto one = split(a), other = split(b);
    return one && other && one->first == other->first && one->second != other->second;
  }

  std::string test_for(const Group& group, const MemoryUse& other) const {
    if (!other.is_exact() || other.site->refersToBitField() || !text_.loads_for(*other.site).empty())
      return "";
    // Whole structs give one test for all their fields.
    const Expr* object = other.site;
    const auto* member = dyn_cast<MemberExpr>(object);
    if (member != nullptr && !member->isArrow()) object = member->getBase()->IgnoreParens();
    const auto ends = text_.at_ends(*object);
    if (!ends || !text_.loads_for(*object).empty()) return "";
    const QualType type = group.object().getType();
    if (ends->first == ends->second && type->isArithmeticType() &&
        program_.context.hasSameUnqualifiedType(type, object->getType()))
      return fmt::format("&{} != &{}", std::min(group.text, ends->first), std::max(group.text, ends->first));
    return fmt::format("aligned::lies_outside(&{}, &{}, &{})", group.text, ends->first, ends->second);
  }

  const Program& program_;
  const FunctionDecl& function_;
  const Stmt& loop_;
  const MemoryUses& uses_;
  const LoopText text_;
  std::set<std::string>& names_;
  std::map<std::set<Turn>, std::string> flags_;
};

std::string obstacle_in_loop(const Program& program, const Stmt& loop, const MemoryUses& uses) {
  if (!uses.not_understood.empty()) return uses.not_understood;
  SourceLocation shares = uses.waits.isValid() ? uses.waits : uses.orders;
  for (const MemoryUse& use : uses.all) {
    if (use.atomic != nullptr && shares.isInvalid()) shares = use.atomic->getExprLoc();
  }
  if (shares.isValid())
    return program.place_name(shares) + " lets other threads see or change memory during the loop";
  std::string obstacle;
  for_each_statement(&loop, [&](const Stmt& part) {
    const auto* declarations = dyn_cast<DeclStmt>(&part);
    const auto is_static = [](const Decl* each) {
      return isa<VarDecl>(each) && !cast<VarDecl>(each)->hasLocalStorage();
    };
    if (isa<GotoStmt, LabelStmt, LambdaExpr>(part) ||
        (declarations != nullptr && llvm::any_of(declarations->decls(), is_static)))
      obstacle = program.place_name(part.getBeginLoc()) +
                 " has a jump, a lambda or a static variable within the loop";
  });
  return obstacle;
}

}  // namespace

HeldLoop values_held_by(const Program& program, const FunctionDecl& function, const Stmt& loop,
                        const common::HoldInRegisters& fix, std::set<std::string>& names) {
  const ParentMap parents(function.getBody());
  const Stmt& whole = isa<AttributedStmt>(parents.getParent(&loop)) ? *parents.getParent(&loop) : loop;
  const std::optional<Splice> text = statement_at(program, whole);
  HeldLoop held{.file = program.locate(loop.getBeginLoc()).file,
                .place = program.place_name(loop.getBeginLoc()),
                .loop = text ? with_comment(program, function, *text) : Splice(),
                .indentation = {program, function, loop},
                .stands_alone = !isa<CompoundStmt>(parents.getParent(&whole))};
  const MemoryUses uses = memory_uses_in(program, function, loop);
  held.obstacle = text ? obstacle_in_loop(program, loop, uses) : held.place + " has its loop inside a macro";
  if (held.obstacle.empty()) LoopValues(program, function, loop, uses, names).add_to(held, fix);
  if (held.obstacle.empty() && llvm::none_of(held.values, std::mem_fn(&HeldValue::is_requested)))
    held.obstacle =
        held.place +
        " has a loop in which no value is shown to stay at one address that can be read before it";
  return held;
}

}  // namespace check
