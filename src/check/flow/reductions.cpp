#include "check/flow/reductions.hpp"

#include "check/flow/effects.hpp"
#include "check/flow/object_use.hpp"

namespace check {

using namespace clang;

namespace {

using FoldKind = Fold::Kind;

// One that lanes can exchange.
bool can_be_total(QualType type, const ASTContext& context) {
  return type->isBuiltinType() && type->isArithmeticType() &&
         context.getTypeSize(type) <= context.getTypeSize(context.DoubleTy) &&
         (type->isIntegerType() || type->isSpecificBuiltinType(BuiltinType::Float) ||
          type->isSpecificBuiltinType(BuiltinType::Double));
}

class FoldReader {
 public:
  explicit FoldReader(const Program& program) : program_(program) {}

  std::optional<Fold> read(const Stmt& statement) {
    const auto* branch = dyn_cast<IfStmt>(&statement);
    const auto kind = branch != nullptr      ? of_branch(*branch)
                      : isa<Expr>(statement) ? of_update(cast<Expr>(statement))
                                             : std::nullopt;
    if (!kind) return std::nullopt;
    fold_.kind = *kind;
    return can_be_total(fold_.totals.front()->getType(), program_.context) ? std::optional(fold_)
                                                                           : std::nullopt;
  }

 private:
  static const Expr* bare(const Expr* part) { return part->IgnoreImplicit()->IgnoreParenImpCasts(); }

  bool is_same(const Expr* a, const Expr* b) const {
    return are_written_alike(*bare(a), *bare(b), program_.context) &&
           !a->HasSideEffects(program_.context, false);
  }

  bool takes_total(const Expr* part) {
    const bool is_total = is_same(part, fold_.totals.front());
    if (is_total) fold_.totals.push_back(bare(part));
    return is_total;
  }

  // A value that does not fit the total would be cut at each step, and the order would matter.
  bool fits(const Expr* value) const {
    const QualType total = fold_.totals.front()->getType(), given = bare(value)->getType();
    return total->isFloatingType() || program_.context.hasSameUnqualifiedType(total, given) ||
           (given->isIntegerType() &&
            program_.context.getIntWidth(given) < program_.context.getIntWidth(total) &&
            (total->isSignedIntegerType() || given->isUnsignedIntegerType()));
  }

  std::optional<FoldKind> of_operation(BinaryOperatorKind operation, QualType computed) const {
    const QualType total = fold_.totals.front()->getType();
    if (!total->isFloatingType() && !computed->isIntegerType()) return std::nullopt;
    if (operation == BO_Or) return FoldKind::any_bits;
    if (operation == BO_And) return FoldKind::all_bits;
    if (total->isBooleanType()) return std::nullopt;
    if (operation == BO_Add || operation == BO_Sub) return FoldKind::sum;
    if (operation == BO_Mul) return FoldKind::product;
    return operation == BO_Xor ? std::optional(FoldKind::odd_bits) : std::nullopt;
  }

  // Whether the total is one of the terms that are added, or one of the factors.
  bool takes_term(const Expr* part, FoldKind kind) {
    const auto* operation = dyn_cast<BinaryOperator>(bare(part));
    if (takes_total(part)) return true;
    return operation != nullptr && of_operation(operation->getOpcode(), operation->getType()) == kind &&
           (takes_term(operation->getLHS(), kind) ||
            (operation->getOpcode() != BO_Sub && takes_term(operation->getRHS(), kind)));
  }

  // Of a test under which `value` takes the total's place.
  std::optional<FoldKind> of_comparison(const Expr* test, const Expr* value, bool holds) {
    const auto* comparison = dyn_cast<BinaryOperator>(bare(test));
    if (comparison == nullptr || !comparison->isRelationalOp() || !fits(value)) return std::nullopt;
    const bool is_left = is_same(comparison->getLHS(), value);
    if ((!is_left && !is_same(comparison->getRHS(), value)) ||
        !takes_total(is_left ? comparison->getRHS() : comparison->getLHS()))
      return std::nullopt;
    is_strict_ = comparison->getOpcode() == BO_GT || comparison->getOpcode() == BO_LT;
    const bool is_greater = comparison->getOpcode() == BO_GT || comparison->getOpcode() == BO_GE;
    return (is_greater == is_left) == holds ? FoldKind::greatest : FoldKind::least;
  }

  std::optional<FoldKind> of_choice(const ConditionalOperator& choice) {
    if (takes_total(choice.getFalseExpr()))
      return of_comparison(choice.getCond(), choice.getTrueExpr(), true);
    return takes_total(choice.getTrueExpr()) ? of_comparison(choice.getCond(), choice.getFalseExpr(), false)
                                             : std::nullopt;
  }

  // Of a function that only returns the larger or the smaller of its two parameters.
  std::optional<FoldKind> of_own_function(const CallExpr& call) {
    const FunctionDecl* callee = call.getDirectCallee()->getDefinition();
    const auto* only = callee != nullptr && callee->hasBody()
                           ? dyn_cast<ReturnStmt>(callee->getBody()->IgnoreContainers())
                           : nullptr;
    const auto* choice = only != nullptr && only->getRetValue() != nullptr
                             ? dyn_cast<ConditionalOperator>(bare(only->getRetValue()))
                             : nullptr;
    const auto has_totals_type = [&](const Expr* part) {
      return program_.context.hasSameUnqualifiedType(part->getType(), fold_.totals.front()->getType());
    };
    const auto is_parameter = [&](const Expr* part) {
      return has_totals_type(bare(part)) && isa_and_nonnull<ParmVarDecl>(variable_named_by(bare(part)));
    };
    if (choice == nullptr || isa<CXXMethodDecl>(callee) || call.getNumArgs() != 2 ||
        !has_totals_type(&call) || may_hide_code(program_, callee->getSourceRange()) ||
        !is_parameter(choice->getTrueExpr()) || !is_parameter(choice->getFalseExpr()) ||
        is_same(choice->getTrueExpr(), choice->getFalseExpr()))
      return std::nullopt;
    FoldReader inner(program_);
    inner.fold_.totals = {bare(choice->getFalseExpr())};
    return takes_total(call.getArg(0)) || takes_total(call.getArg(1)) ? inner.of_choice(*choice)
                                                                      : std::nullopt;
  }

  std::optional<FoldKind> of_call(const CallExpr& call) {
    const StringRef name = callee_name(call);
    if (name.empty()) return std::nullopt;
    if (call.getBuiltinCallee() == 0 && program_.sources.is_in_project(call.getDirectCallee()->getLocation()))
      return of_own_function(call);
    if (llvm::is_contained({"fma", "fmaf", "__fmaf_rn"}, name) && call.getNumArgs() == 3 && fits(&call))
      return takes_total(call.getArg(2)) ? std::optional(FoldKind::sum) : std::nullopt;
    const bool is_greatest = llvm::is_contained({"max", "fmax", "fmaxf"}, name);
    if ((!is_greatest && !llvm::is_contained({"min", "fmin", "fminf"}, name)) || call.getNumArgs() != 2 ||
        !fits(&call) || (!takes_total(call.getArg(0)) && !takes_total(call.getArg(1))))
      return std::nullopt;
    return is_greatest ? FoldKind::greatest : FoldKind::least;
  }

  std::optional<FoldKind> of_update(const Expr& statement) {
    if (const auto* step = dyn_cast<UnaryOperator>(bare(&statement));
        step != nullptr && step->isIncrementDecrementOp()) {
      fold_.totals = {bare(step->getSubExpr())};
      return FoldKind::sum;
    }
    const auto* assignment = dyn_cast<BinaryOperator>(bare(&statement));
    if (assignment == nullptr || !assignment->isAssignmentOp()) return std::nullopt;
    fold_.totals = {bare(assignment->getLHS())};
    if (const auto* compound = dyn_cast<CompoundAssignOperator>(assignment))
      return of_operation(BinaryOperator::getOpForCompoundAssignment(compound->getOpcode()),
                          compound->getComputationResultType());
    const Expr* value = bare(assignment->getRHS());
    if (const auto* call = dyn_cast<CallExpr>(value)) return of_call(*call);
    if (const auto* choice = dyn_cast<ConditionalOperator>(value)) return of_choice(*choice);
    if (isa<CXXBoolLiteralExpr, IntegerLiteral>(value) && assignment->getType()->isIntegerType()) {
      const llvm::APSInt number = value->EvaluateKnownConstInt(program_.context);
      fold_.is_flag = number == 0 || number == 1;
      if (fold_.is_flag) return number == 1 ? FoldKind::any_bits : FoldKind::all_bits;
    }
    const auto* operation = dyn_cast<BinaryOperator>(value);
    const auto kind =
        operation != nullptr ? of_operation(operation->getOpcode(), operation->getType()) : std::nullopt;
    return kind && takes_term(operation, *kind) ? kind : std::nullopt;
  }

  std::optional<FoldKind> of_test(const Expr* test, const Expr* value) {
    const auto* both = dyn_cast<BinaryOperator>(bare(test));
    if (both == nullptr || both->getOpcode() != BO_LAnd) return of_comparison(test, value, true);
    // What follows a comparison would only be looked at for some of the values.
    return of_test(both->getRHS(), value);
  }

  std::optional<FoldKind> of_branch(const IfStmt& branch) {
    if (branch.hasElseStorage() || branch.hasInitStorage() || branch.hasVarStorage()) return std::nullopt;
    std::vector<const BinaryOperator*> assignments;
    const auto* block = dyn_cast<CompoundStmt>(branch.getThen());
    for (const Stmt* each : block != nullptr
                                ? std::vector<const Stmt*>(block->body_begin(), block->body_end())
                                : std::vector{branch.getThen()}) {
      const auto* assignment = isa<Expr>(each) ? dyn_cast<BinaryOperator>(bare(cast<Expr>(each))) : nullptr;
      if (assignment == nullptr || assignment->getOpcode() != BO_Assign) return std::nullopt;
      assignments.push_back(assignment);
    }
    for (std::size_t i = 0; i < assignments.size() && assignments.size() <= 2; ++i) {
      fold_.totals = {bare(assignments[i]->getLHS())};
      const auto kind = of_test(branch.getCond(), assignments[i]->getRHS());
      if (kind && assignments.size() == 1) return kind;
      const bool is_exact = program_.context.hasSameUnqualifiedType(
          fold_.totals.front()->getType(), bare(assignments[i]->getRHS())->getType());
      if (!kind || !is_strict_ || !is_exact) continue;
      fold_.notes_place = assignments[1 - i];
      return kind;
    }
    return std::nullopt;
  }

  const Program& program_;
  Fold fold_{};
  bool is_strict_ = false;
};

// What a callee has for the one mention of `total` in its call: a parameter's mentions, or those of `this`.
std::vector<const Stmt*> mentions_for(const VarDecl& total, const CallFrame& callee) {
  const auto is_total = [&](const Expr* given) {
    given = given->IgnoreImplicit();
    if (const CXXConstructExpr* copy = as_plain_copy(given)) given = copy->getArg(0);
    return variable_named_by(given->IgnoreParenImpCasts()) == &total;
  };
  std::vector<const Stmt*> mentions;
  if (mentions_of(total, callee.call).size() != 1) return mentions;
  for (const auto& [argument, parameter] : llvm::zip(callee.arguments, callee.function.parameters())) {
    if (is_total(argument)) llvm::append_range(mentions, mentions_of(*parameter, callee.function.getBody()));
  }
  for_each_statement(callee.function.getBody(), [&](const Stmt& part) {
    if (isa<CXXThisExpr>(part) && callee.object != nullptr && is_total(callee.object))
      mentions.push_back(&part);
  });
  return mentions;
}

}  // namespace

std::optional<FieldSums> as_field_sums(Evaluator& values, const Expr& statement, const CallFrame& frame) {
  const CXXOperatorCallExpr* assignment = as_plain_assignment(statement.IgnoreImplicit());
  const auto* call =
      assignment != nullptr ? dyn_cast<CallExpr>(assignment->getArg(1)->IgnoreImplicit()) : nullptr;
  const VarDecl* total = call != nullptr ? variable_named_by(assignment->getArg(0)) : nullptr;
  const CXXRecordDecl* record = total != nullptr ? total->getType()->getAsCXXRecordDecl() : nullptr;
  const CallFrame* callee =
      record != nullptr && record->getNumBases() == 0 ? values.enter(*call, frame) : nullptr;
  if (callee == nullptr) return std::nullopt;
  const std::vector<const Stmt*> mentions = mentions_for(*total, *callee);
  FieldSums sums{assignment->getArg(0), callee, {}};
  for (const FieldDecl* field : record->fields()) {
    const Formula result = values.value(*call, frame, {field});
    const AtomSource* source = result.atom() != nullptr ? values.source_of(*result.atom()) : nullptr;
    const auto* sum = source != nullptr && source->expression_in == callee
                          ? dyn_cast_or_null<BinaryOperator>(source->expression)
                          : nullptr;
    const auto is_term = [&](const Expr* term) {
      return field_named_by(term) == field &&
             llvm::is_contained(mentions, cast<MemberExpr>(term)->getBase()->IgnoreParenImpCasts());
    };
    if (sum == nullptr || !sum->isAdditiveOp() || !can_be_total(field->getType(), values.program.context))
      return std::nullopt;
    const Expr *left = sum->getLHS()->IgnoreParenImpCasts(), *right = sum->getRHS()->IgnoreParenImpCasts();
    if (!is_term(left) && (sum->getOpcode() != BO_Add || !is_term(right))) return std::nullopt;
    sums.terms.push_back(is_term(left) ? left : right);
  }
  return sums.terms.size() == mentions.size() ? std::optional(sums) : std::nullopt;
}

std::optional<Fold> as_fold(const Program& program, const Stmt& statement) {
  return FoldReader(program).read(statement);
}

}  // namespace check
