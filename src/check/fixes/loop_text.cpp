#include "check/fixes/loop_text.hpp"

#include "check/flow/history.hpp"
#include "check/flow/ranges.hpp"

namespace check {

using namespace clang;

namespace {

// The variable that a `for` loop begins by setting, with its value.
std::pair<const VarDecl*, const Expr*> counter_set_by(const Stmt& statement) {
  const auto* loop = dyn_cast<ForStmt>(&statement);
  const Stmt* first = loop != nullptr ? loop->getInit() : nullptr;
  const auto* declared = dyn_cast_or_null<DeclStmt>(first);
  const auto* assigned = dyn_cast_or_null<BinaryOperator>(first);
  const VarDecl* counter = declared != nullptr && declared->isSingleDecl()
                               ? dyn_cast<VarDecl>(declared->getSingleDecl())
                           : assigned != nullptr ? variable_named_by(assigned->getLHS())
                                                 : nullptr;
  const Expr* start =
      counter != nullptr && counter->getType()->isIntegerType() ? value_given_to(*counter, *first) : nullptr;
  return {start != nullptr ? counter : nullptr, start};
}

}  // namespace

LoopText::LoopText(const Program& program, const FunctionDecl& function, const Stmt& loop,
                   const MemoryUses& uses)
    : parents(function.getBody()), program_(program), function_(function), loop_(loop), uses_(uses) {
  std::tie(counter_, start_) = counter_set_by(loop);
}

bool LoopText::is_declared_within(const VarDecl& variable) const {
  return holds_statement(&loop_, [&](const Stmt& part) {
    return isa<DeclStmt>(part) && llvm::is_contained(cast<DeclStmt>(part).decls(), &variable);
  });
}

// Of a variable that the loop sets once, before all its uses there, so that it is only a name for that value.
const Expr* LoopText::definition_of(const VarDecl& variable) const {
  const QualType type = variable.getType();
  if (!type->isReferenceType() && (!type->isScalarType() || !is_private(variable, function_, parents)))
    return nullptr;
  std::vector<const DeclRefExpr*> mentions = mentions_of(variable, &loop_);
  const Expr* given = is_declared_within(variable) ? variable.getInit() : nullptr;
  if (given == nullptr && !mentions.empty() && !type->isReferenceType()) {
    const Stmt* assignment = parents.getParent(mentions.front());
    const Stmt* block = parents.getParent(assignment);
    const auto follows = [&](const DeclRefExpr* mention) { return lies_within(mention, block, parents); };
    if (isa<CompoundStmt>(block) && !isa_and_nonnull<SwitchStmt>(parents.getParent(block)) &&
        llvm::all_of(mentions, follows))
      given = value_given_to(variable, *assignment);
    mentions.erase(mentions.begin());
  }
  const auto changes = [&](const DeclRefExpr* mention) {
    return !type->isReferenceType() && may_change(mention, variable, parents);
  };
  if (given == nullptr || llvm::any_of(mentions, changes) || !mentions_of(variable, given).empty())
    return nullptr;
  // The text would lack a conversion, such as one that rounds.
  const QualType from = given->IgnoreImpCasts()->getType();
  return from->isPointerType() || program_.context.hasSameUnqualifiedType(from, type.getNonReferenceType())
             ? given
             : nullptr;
}

bool LoopText::stays(const DeclRefExpr& mention) const {
  const VarDecl* variable = variable_named_by(&mention);
  if (variable == nullptr) return !isa<BindingDecl>(mention.getDecl());
  // Whatever is not private is memory, whose loads are watched.
  return !is_declared_within(*variable) &&
         (!is_private(*variable, function_, parents) || !may_change(&loop_, *variable, parents));
}

std::optional<std::string> LoopText::spelled(const Expr& expression, const std::string* count) const {
  const std::optional<Splice> whole = written_at(program_, expression.getSourceRange());
  bool is_possible =
      whole && llvm::none_of(loads_for(expression), [](const MemoryUse* use) { return use->writes; });
  std::vector<Splice> edits;
  for_each_statement(&expression, [&](const Stmt& part) {
    const auto* operation = dyn_cast<BinaryOperator>(&part);
    const auto* step = dyn_cast<UnaryOperator>(&part);
    is_possible &= !isa<LambdaExpr, StmtExpr>(part) &&
                   (operation == nullptr || !operation->isAssignmentOp()) &&
                   (step == nullptr || !step->isIncrementDecrementOp());
    const auto* mention = dyn_cast<DeclRefExpr>(&part);
    if (!is_possible || mention == nullptr || stays(*mention)) return;
    const VarDecl* variable = variable_named_by(mention);
    const Expr* definition = variable != nullptr ? definition_of(*variable) : nullptr;
    std::optional<std::string> text = definition != nullptr ? spelled(*definition, count) : std::nullopt;
    if (variable == counter_ && variable != nullptr && count != nullptr) text = *count;
    const std::optional<Splice> place = written_at(program_, mention->getSourceRange());
    is_possible = text && place;
    if (!is_possible) return;
    // An index by itself needs no parentheses.
    const auto* element = dyn_cast_or_null<ArraySubscriptExpr>(
        parents.getParentIgnoreParenImpCasts(const_cast<DeclRefExpr*>(mention)));
    const bool is_index = element != nullptr && element->getIdx()->IgnoreImpCasts() == mention &&
                          mention->getLocation().isFileID();
    edits.push_back({place->begin, place->end, is_index ? *text : as_operand(*text)});
  });
  return is_possible ? std::optional(spliced(*whole, edits)) : std::nullopt;
}

std::vector<const MemoryUse*> LoopText::loads_for(const Expr& expression) const {
  std::vector<const MemoryUse*> loads;
  for (const MemoryUse& use : uses_.all) {
    if (use.access.expression != &expression && lies_within(use.site, &expression, parents))
      loads.push_back(&use);
  }
  for_each_statement(&expression, [&](const Stmt& part) {
    const VarDecl* variable = variable_named_by(&part);
    if (const Expr* definition = variable != nullptr ? definition_of(*variable) : nullptr)
      llvm::append_range(loads, loads_for(*definition));
  });
  return loads;
}

// The counter occurs once, and only constants of the loop are added to it or multiply it.
bool LoopText::is_monotonic(const Expr& expression) const {
  const Expr* inner = expression.IgnoreParens();
  if (const VarDecl* variable = variable_named_by(inner))
    return variable == counter_ ||
           (definition_of(*variable) != nullptr && is_monotonic(*definition_of(*variable)));
  if (const auto* member = dyn_cast<MemberExpr>(inner)) return is_monotonic(*member->getBase());
  const QualType type = inner->getType();
  if (const auto* conversion = dyn_cast<CastExpr>(inner)) {
    const Expr* operand = conversion->getSubExpr();
    const bool keeps_order =
        conversion->getCastKind() == CK_IntegralCast
            ? program_.context.getTypeSize(type) >= program_.context.getTypeSize(operand->getType())
        : conversion->getCastKind() == CK_LValueToRValue
            ? variable_named_by(operand->IgnoreParens()) != nullptr &&
                  !variable_named_by(operand->IgnoreParens())->getType()->isReferenceType()
            : llvm::is_contained({CK_NoOp, CK_ArrayToPointerDecay}, conversion->getCastKind());
    return keeps_order && is_monotonic(*operand);
  }
  if (const Expr* pointer = operand_of(UO_Deref, inner)) return is_monotonic(*pointer);
  const auto* operation = dyn_cast<BinaryOperator>(inner);
  const auto* element = dyn_cast<ArraySubscriptExpr>(inner);
  // An unsigned difference may wrap around in an iteration that skips the access.
  const bool is_linear = operation != nullptr && (type->isIntegerType() || type->isPointerType()) &&
                         (operation->getOpcode() == BO_Add || operation->getOpcode() == BO_Mul ||
                          (operation->getOpcode() == BO_Sub && !type->isUnsignedIntegerType()));
  if (!is_linear && element == nullptr) return false;
  const Expr *left = is_linear ? operation->getLHS() : element->getLHS(),
             *right = is_linear ? operation->getRHS() : element->getRHS();
  return before(*left) ? is_monotonic(*right) : before(*right) && is_monotonic(*left);
}

std::optional<std::string> LoopText::first_count() const {
  if (counter_ == nullptr || !is_private(*counter_, function_, parents)) return std::nullopt;
  std::optional<std::string> text = before(*start_);
  const Expr* written = start_->IgnoreImpCasts();
  if (!text || program_.context.hasSameUnqualifiedType(written->getType(), counter_->getType())) return text;
  const std::string type = written_type(program_, function_, counter_->getType());
  if (type.empty()) return std::nullopt;
  return fmt::format("({}){}", type, as_operand(*text));
}

std::optional<std::pair<std::string, std::string>> LoopText::at_ends(const Expr& access) const {
  if (const std::optional<std::string> fixed = before(access)) return std::pair(*fixed, *fixed);
  const std::optional<std::string> first = first_count();
  if (!first) return std::nullopt;
  const auto* test = dyn_cast_or_null<BinaryOperator>(cast<ForStmt>(loop_).getCond());
  const std::optional<Stride> stride = stride_of(*counter_, loop_, parents);
  const bool rises =
      stride && !stride->is_downward &&
      (stride->amount == nullptr || constant_value(stride->amount, program_.context).value_or(0) > 0);
  const bool ends_early =
      holds_statement(&loop_, [](const Stmt& part) { return isa<BreakStmt, ReturnStmt>(part); });
  if (!rises || ends_early || test == nullptr || !llvm::is_contained({BO_LT, BO_LE}, test->getOpcode()) ||
      variable_named_by(test->getLHS()->IgnoreParenImpCasts()) != counter_ ||
      !test->getRHS()->getType()->isIntegerType() || !is_monotonic(access) || !loads_for(*test).empty())
    return std::nullopt;
  const std::optional<std::string> limit = before(*test->getRHS());
  if (!limit) return std::nullopt;
  const std::string last = test->getOpcode() == BO_LE ? *limit : as_operand(*limit) + " - 1";
  const std::optional<std::string> low = spelled(access, &*first), high = spelled(access, &last);
  if (!low || !high) return std::nullopt;
  return std::pair(*low, *high);
}

std::optional<std::string> LoopText::runs() const {
  if (isa<DoStmt>(loop_)) return "";
  const auto* counted = dyn_cast<ForStmt>(&loop_);
  const Expr* test = counted != nullptr ? counted->getCond() : cast<WhileStmt>(loop_).getCond();
  if (test == nullptr) return "";
  if (counted == nullptr || counted->getInit() == nullptr) {
    const std::optional<Splice> same = written_at(program_, test->getSourceRange());
    const bool declares = counted != nullptr ? counted->getConditionVariable() != nullptr
                                             : cast<WhileStmt>(loop_).hasVarStorage();
    if (!same || declares || test->HasSideEffects(program_.context)) return std::nullopt;
    return isa<ConditionalOperator>(test->IgnoreImpCasts()) || StringRef(same->text).contains("||")
               ? "(" + same->text + ")"
               : same->text;
  }
  const std::optional<std::string> first = first_count();
  const auto* comparison = dyn_cast<BinaryOperator>(test);
  if (!first || comparison == nullptr || !comparison->isComparisonOp()) return std::nullopt;
  const auto start = constant_value(start_, program_.context),
             limit = constant_value(comparison->getRHS(), program_.context);
  // A constant may be a macro or a template's argument, which another build gives another value.
  if (start && limit && *start < *limit && isa<IntegerLiteral>(comparison->getRHS()->IgnoreImpCasts()) &&
      comparison->getRHS()->getBeginLoc().isFileID() && comparison->getOpcode() == BO_LT &&
      variable_named_by(comparison->getLHS()->IgnoreImpCasts()) == counter_)
    return "";
  // If the loop is skipped its counter is not set, so each of its uses must be in a loop that sets it again.
  const auto is_set_again = [&](const DeclRefExpr* mention) {
    for (const Stmt* outer = mention; outer != nullptr; outer = parents.getParent(outer)) {
      const auto [counter, value] = counter_set_by(*outer);
      if (counter == counter_ && !lies_within(mention, value, parents))
        return outer == &loop_ || !lies_within(&loop_, outer, parents);
    }
    return false;
  };
  if (!llvm::all_of(mentions_of(*counter_, function_.getBody()), is_set_again)) return std::nullopt;
  return spelled(*test, &*first);
}

}  // namespace check
