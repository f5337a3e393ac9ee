#include "check/flow/ranges.hpp"

#include <cmath>

namespace check {

using namespace clang;

namespace {

constexpr double endless = std::numeric_limits<double>::max();
constexpr Range any_value{-endless, endless};

Bounds always(Range range) {
  return [range](const Block&) { return range; };
}

Range around(std::initializer_list<double> values) { return {std::min(values), std::max(values)}; }

Range operated(BinaryOperatorKind operation, Range a, Range b) {
  const bool is_natural = a.low >= 0 && b.low >= 0;
  constexpr double longest_shift = 63;
  if ((operation == BO_Shl || operation == BO_Shr) && is_natural && b.high < longest_shift)
    return operated(operation == BO_Shl ? BO_Mul : BO_Div, a, {std::exp2(b.low), std::exp2(b.high)});
  if (operation == BO_Add) return {a.low + b.low, a.high + b.high};
  if (operation == BO_Sub) return {a.low - b.high, a.high - b.low};
  if (operation == BO_Mul) return around({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  if (operation == BO_Div && is_natural)
    return {std::floor(a.low / std::max(b.high, 1.0)), std::floor(a.high / std::max(b.low, 1.0))};
  if (operation == BO_Rem && is_natural) return {0, std::min(a.high, b.high - 1)};
  if (operation == BO_And && (a.low >= 0 || b.low >= 0))
    return {0, std::min(a.low >= 0 ? a.high : endless, b.low >= 0 ? b.high : endless)};
  if ((operation == BO_Or || operation == BO_Xor) && is_natural)
    return {0, std::exp2(std::ceil(std::log2(std::max(a.high, b.high) + 1))) - 1};
  return any_value;
}

}  // namespace

std::optional<std::size_t> axis_of(const Expr& expression, StringRef variable) {
  const auto* member = dyn_cast<MemberExpr>(expression.IgnoreParenImpCasts());
  const VarDecl* built_in =
      member != nullptr ? variable_named_by(member->getBase()->IgnoreParenImpCasts()) : nullptr;
  if (built_in == nullptr || !built_in->isFileVarDecl() || plain_name(*built_in) != variable ||
      field_named_by(member) == nullptr)
    return std::nullopt;
  return field_named_by(member)->getFieldIndex();
}

std::optional<double> constant_value(const Expr* expression, const ASTContext& context) {
  Expr::EvalResult result;
  if (expression == nullptr || expression->isValueDependent() || !expression->EvaluateAsInt(result, context))
    return std::nullopt;
  return result.Val.getInt().roundToDouble(result.Val.getInt().isSigned());
}

Range Ranges::whole(QualType type) const {
  if (!type->isIntegralOrEnumerationType()) return any_value;
  const double values = std::exp2(context_.getIntWidth(type));
  return type->isSignedIntegerOrEnumerationType() ? Range{-values / 2, values / 2 - 1} : Range{0, values - 1};
}

Bounds Ranges::of(const Expr& expression, int depth) const {
  constexpr int deepest = 16;
  if (const auto constant = constant_value(&expression, context_)) return always({*constant, *constant});
  const Range all = whole(expression.getType());
  if (depth > deepest || !expression.getType()->isIntegralOrEnumerationType()) return always(all);
  // What does not fit wraps around.
  Bounds fitted = [all, exact = computed(expression, depth + 1)](const Block& block) {
    const Range range = exact(block);
    return range.low >= all.low && range.high <= all.high ? range : all;
  };
  if (&expression != expression.IgnoreParenImpCasts()) return fitted;
  return narrowed(fitted, expression, history_of(expression, parents), depth + 1);
}

Bounds Ranges::computed(const Expr& expression, int depth) const {
  if (const auto* inner = dyn_cast<ParenExpr>(&expression)) return of(*inner->getSubExpr(), depth - 1);
  if (const auto* conversion = dyn_cast<CastExpr>(&expression)) {
    const bool keeps_value =
        llvm::is_contained({CK_LValueToRValue, CK_IntegralCast, CK_NoOp}, conversion->getCastKind());
    return keeps_value ? of(*conversion->getSubExpr(), depth - 1) : always(any_value);
  }
  if (const auto axis = axis_of(expression, "threadIdx"))
    return [axis](const Block& block) { return Range{0, block.extents.at(*axis).high - 1}; };
  if (const auto axis = axis_of(expression, "blockDim"))
    return [axis](const Block& block) { return block.extents.at(*axis); };
  if (const VarDecl* variable = variable_named_by(&expression)) {
    constexpr double warp_size = 32;
    if (variable->isFileVarDecl() && plain_name(*variable) == "warpSize")
      return always({warp_size, warp_size});
    if (!is_private(*variable, function_, parents)) return always(any_value);
    return assigned(*variable, history_of(expression, parents), depth);
  }
  if (const auto* choice = dyn_cast<ConditionalOperator>(&expression)) {
    return
        [a = of(*choice->getTrueExpr(), depth), b = of(*choice->getFalseExpr(), depth)](const Block& block) {
          return Range{std::min(a(block).low, b(block).low), std::max(a(block).high, b(block).high)};
        };
  }
  if (const auto* operation = dyn_cast<BinaryOperator>(&expression)) {
    // As in the diagonal `x + 16 - m` under `if (x <= m)`.
    const auto* sum = dyn_cast<BinaryOperator>(operation->getLHS()->IgnoreParens());
    if (operation->getOpcode() == BO_Sub && sum != nullptr && sum->getOpcode() == BO_Add &&
        is_at_most(*sum->getLHS(), *operation->getRHS())) {
      return [a = of(*sum, depth), b = of(*operation->getRHS(), depth),
              added = of(*sum->getRHS(), depth)](const Block& block) {
        return Range{operated(BO_Sub, a(block), b(block)).low, added(block).high};
      };
    }
    // A negative number that is made unsigned for a sum wraps back, if the sum is not negative.
    const auto operand = [&](const Expr* side) {
      const auto* conversion = dyn_cast<ImplicitCastExpr>(side);
      const bool wraps_back = operation->isAdditiveOp() && operation->getType()->isUnsignedIntegerType() &&
                              conversion != nullptr && conversion->getCastKind() == CK_IntegralCast;
      return of(wraps_back ? *conversion->getSubExpr() : *side, depth);
    };
    return
        [kind = operation->getOpcode(), a = operand(operation->getLHS()),
         b = operand(operation->getRHS())](const Block& block) { return operated(kind, a(block), b(block)); };
  }
  const auto* call = dyn_cast<CallExpr>(&expression);
  if (call != nullptr && call->getNumArgs() == 2 && llvm::is_contained({"min", "max"}, callee_name(*call)) &&
      context_.getSourceManager().isInSystemHeader(call->getDirectCallee()->getLocation())) {
    return [is_least = callee_name(*call) == "min", a = of(*call->getArg(0), depth),
            b = of(*call->getArg(1), depth)](const Block& block) {
      const Range lows = around({a(block).low, b(block).low}), highs = around({a(block).high, b(block).high});
      return is_least ? Range{lows.low, highs.low} : Range{lows.high, highs.high};
    };
  }
  return always(any_value);
}

bool Ranges::is_at_most(const Expr& a, const Expr& b) const {
  const std::array variables{variable_named_by(a.IgnoreParenImpCasts()),
                             variable_named_by(b.IgnoreParenImpCasts())};
  const auto is_plain_int = [&](const VarDecl* each) {
    return each != nullptr && each->getType()->isSignedIntegerType() && is_private(*each, function_, parents);
  };
  if (!llvm::all_of(variables, is_plain_int)) return false;
  for (const Earlier& earlier : history_of(b, parents)) {
    if (llvm::any_of(variables,
                     [&](const VarDecl* each) { return may_change(earlier.statement, *each, parents); }))
      break;
    const auto* test =
        earlier.kind == Earlier::Kind::held ? dyn_cast<BinaryOperator>(earlier.statement) : nullptr;
    if (test != nullptr && (test->getOpcode() == BO_LE || test->getOpcode() == BO_LT) &&
        are_written_alike(*test->getLHS(), a, context_) && are_written_alike(*test->getRHS(), b, context_))
      return true;
  }
  return false;
}

Bounds Ranges::assigned(const VarDecl& variable, ArrayRef<Earlier> history, int depth) const {
  const Range all = whole(variable.getType());
  for (const auto& [index, earlier] : llvm::enumerate(history)) {
    if (const Expr* value = value_given_to(variable, *earlier.statement)) return of(*value, depth);
    const auto* loop = earlier.kind == Earlier::Kind::loops ? dyn_cast<ForStmt>(earlier.statement) : nullptr;
    const bool changes = loop == nullptr ? may_change(earlier.statement, variable, parents)
                                         : may_change(loop->getCond(), variable, parents) ||
                                               may_change(loop->getBody(), variable, parents) ||
                                               may_change(loop->getInc(), variable, parents);
    if (!changes) continue;
    const std::optional<Stride> stride = loop != nullptr ? stride_of(variable, *loop, parents) : std::nullopt;
    // Any narrower or unsigned variable may wrap around.
    if (!stride || all.low > std::numeric_limits<int>::min()) break;
    const Bounds amount = stride->amount != nullptr ? of(*stride->amount, depth) : always({1, 1});
    return [all, amount, is_downward = stride->is_downward,
            first = assigned(variable, history.drop_front(index + 1), depth)](const Block& block) {
      if (amount(block).low < 0 || amount(block).high > all.high) return all;
      return is_downward ? Range{all.low, first(block).high} : Range{first(block).low, all.high};
    };
  }
  return always(all);
}

Bounds Ranges::narrowed(Bounds bounds, const Expr& expression, ArrayRef<Earlier> history, int depth) const {
  std::vector<const VarDecl*> variables;
  const bool is_volatile = holds_statement(&expression, [&](const Stmt& part) {
    const VarDecl* variable = variable_named_by(&part);
    if (variable != nullptr && !variable->getType().isConstQualified()) variables.push_back(variable);
    const auto* member = dyn_cast<MemberExpr>(&part);
    return isa<CallExpr, ArraySubscriptExpr, UnaryOperator>(part) || (member != nullptr && member->isArrow());
  });
  if (is_volatile ||
      !llvm::all_of(variables, [&](const VarDecl* each) { return is_private(*each, function_, parents); }))
    return bounds;
  for (const auto& [index, earlier] : llvm::enumerate(history)) {
    const auto is_changed = [&](const VarDecl* each) {
      return may_change(earlier.statement, *each, parents);
    };
    if (llvm::any_of(variables, is_changed)) {
      // A counter that starts from a constant takes only every so many values.
      const VarDecl* counter = variable_named_by(&expression);
      const auto stride = counter != nullptr && earlier.kind == Earlier::Kind::loops
                              ? stride_of(*counter, *earlier.statement, parents)
                              : std::nullopt;
      const auto step =
          stride && !stride->is_downward ? constant_value(stride->amount, context_) : std::nullopt;
      if (!step || *step <= 0 || std::fmod(whole(counter->getType()).high + 1, *step) != 0) return bounds;
      return [bounds, step,
              first = assigned(*counter, history.drop_front(index + 1), depth)](const Block& block) {
        const Range range = bounds(block), start = first(block);
        if (start.low != start.high) return range;
        return Range{range.low, start.low + std::floor((range.high - start.low) / *step) * *step};
      };
    }
    const auto* test = dyn_cast<BinaryOperator>(earlier.statement);
    const bool is_condition = earlier.kind == Earlier::Kind::held || earlier.kind == Earlier::Kind::failed;
    if (!is_condition || test == nullptr || !test->isComparisonOp() || test->getOpcode() == BO_Cmp) continue;
    BinaryOperatorKind relation = earlier.kind == Earlier::Kind::held
                                      ? test->getOpcode()
                                      : BinaryOperator::negateComparisonOp(test->getOpcode());
    const bool is_left = are_written_alike(*test->getLHS(), expression, context_);
    if (!is_left && !are_written_alike(*test->getRHS(), expression, context_)) continue;
    if (!is_left) relation = BinaryOperator::reverseComparisonOp(relation);
    // A negative number that is compared as an unsigned one is above every limit.
    const bool keeps_sign = whole(test->getLHS()->getType()).low < 0 || whole(expression.getType()).low == 0;
    bounds = [=, limit = of(is_left ? *test->getRHS() : *test->getLHS(), depth)](const Block& block) {
      Range range = bounds(block);
      const double gap = relation == BO_LT || relation == BO_GT ? 1 : 0;
      if (relation == BO_LT || relation == BO_LE || relation == BO_EQ)
        range.high = std::min(range.high, limit(block).high - gap);
      if (keeps_sign && (relation == BO_GT || relation == BO_GE || relation == BO_EQ))
        range.low = std::max(range.low, limit(block).low + gap);
      return range;
    };
  }
  return bounds;
}

}  // namespace check
