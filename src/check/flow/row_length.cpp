#include "check/flow/row_length.hpp"

#include <cmath>

#include "check/flow/object_bounds.hpp"
#include "check/flow/ranges.hpp"
#include "check/flow/symbols.hpp"

namespace check {

using namespace clang;

namespace {

class RowLengthFinder {
 public:
  explicit RowLengthFinder(const Program& program, const Functions* callers = nullptr)
      : program_(program), callers_(callers) {}

  std::optional<RowLength> find(const Expr& element) {
    if (!steps_with_thread(element, 0) || (factors_.empty() && shifted_by_ == 1)) return std::nullopt;
    length_.constant = shifted_by_;
    if (shifted_by_ != 1) length_.pieces.push_back({fmt::format("{}", shifted_by_)});
    for (const Expr* factor : llvm::reverse(factors_)) {
      if (!length_.pieces.empty()) length_.pieces.push_back({" * "});
      if (!spell(*factor, factors_.size() > 1 || shifted_by_ != 1, 0)) return std::nullopt;
      const std::optional<double> value = constant_value(factor, program_.context);
      length_.constant = value && length_.constant ? std::optional(*value * *length_.constant) : std::nullopt;
    }
    length_.file = program_.locate(element.getExprLoc()).file;
    return length_.constant.value_or(2) > 1 ? std::optional(length_) : std::nullopt;
  }

  bool steps(const Expr& index) { return steps_with_thread(index, 1); }

 private:
  static constexpr int deepest = 24;

  // What the variable is set to, or moved by.
  std::vector<const Expr*> values_of(const VarDecl& variable) const {
    if (const Expr* argument = arguments_.lookup(&variable)) return {argument};
    std::vector<const Expr*> values;
    const auto* function = dyn_cast_or_null<FunctionDecl>(variable.getParentFunctionOrMethod());
    if (function == nullptr) return values;
    const auto* parameter = dyn_cast<ParmVarDecl>(&variable);
    if (parameter == nullptr && variable.hasInit()) values.push_back(variable.getInit());
    for (const auto& call :
         parameter != nullptr && !is_kernel(*function) ? ArrayRef(program_.calls) : std::nullopt) {
      const Invocation made = *invocation_in(call.node);
      if (declaresSameEntity(made.callee, function) &&
          (callers_ == nullptr || callers_->contains(call.function)) &&
          parameter->getFunctionScopeIndex() < made.arguments.size())
        values.push_back(made.arguments[parameter->getFunctionScopeIndex()]);
    }
    for_each_statement(function->getBody(), [&](const Stmt& part) {
      const auto* change = dyn_cast<BinaryOperator>(&part);
      if (change != nullptr && llvm::is_contained({BO_Assign, BO_AddAssign}, change->getOpcode()) &&
          variable_named_by(change->getLHS()) == &variable)
        values.push_back(change->getRHS());
    });
    return values;
  }

  bool is_multiplied(const Expr& left, const Expr& right, int depth) {
    const bool is_left = steps_with_thread(left, depth);
    if (!is_left && !steps_with_thread(right, depth)) return false;
    factors_.insert(factors_.begin(), is_left ? &right : &left);
    return true;
  }

  bool steps_with_thread(const Expr& written, int depth) {
    const Expr* value = written.IgnoreParenCasts();
    if (++depth > deepest) return false;
    if (axis_of(*value, "threadIdx") == 0U) return true;
    const auto any_steps = [&](ArrayRef<const Expr*> parts) {
      return llvm::any_of(parts, [&](const Expr* part) { return steps_with_thread(*part, depth); });
    };
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(value)) {
      // A number that is read from memory follows no rule.
      return (depth == 1 || !element->getType()->isIntegerType()) &&
             any_steps({element->getIdx(), element->getBase()});
    }
    if (const Expr* element = operand_of(UO_AddrOf, value)) return steps_with_thread(*element, 0);
    if (const Expr* pointer = operand_of(UO_Deref, value)) return steps_with_thread(*pointer, depth);
    if (const auto* operation = dyn_cast<BinaryOperator>(value)) {
      if (operation->getOpcode() == BO_Mul)
        return is_multiplied(*operation->getLHS(), *operation->getRHS(), depth);
      if (operation->getOpcode() == BO_Shl) {
        const std::optional<double> bits = constant_value(operation->getRHS(), program_.context);
        if (!bits || !steps_with_thread(*operation->getLHS(), depth)) return false;
        shifted_by_ *= std::exp2(*bits);
        return true;
      }
      if (operation->getOpcode() == BO_Rem) return steps_with_thread(*operation->getLHS(), depth);
      return operation->isAdditiveOp() && any_steps({operation->getLHS(), operation->getRHS()});
    }
    if (const VarDecl* variable = variable_named_by(value)) {
      if (!followed_.insert(variable).second) return false;
      const bool varies = any_steps(values_of(*variable));
      if (varies) followed_.erase(variable);
      return varies;
    }
    const auto call = invocation_in(value);
    if (!call || call->callee == nullptr) return false;
    if (plain_name(*call->callee).ends_with("mul24"))
      return is_multiplied(*call->arguments[0], *call->arguments[1], depth);
    const FunctionDecl* helper = nullptr;
    const auto* body = dyn_cast_or_null<CompoundStmt>(call->callee->getBody(helper));
    const auto* exit = body != nullptr ? dyn_cast_or_null<ReturnStmt>(body->body_back()) : nullptr;
    if (exit == nullptr || exit->getRetValue() == nullptr) return false;
    for (const auto& [parameter, argument] : llvm::zip(helper->parameters(), call->arguments)) {
      arguments_[parameter] = argument;
      followed_.erase(parameter);
    }
    return steps_with_thread(*exit->getRetValue(), depth);
  }

  // A macro or a global constant keeps its name.
  std::string constant_text(const Expr& value, double number) const {
    const VarDecl* variable = variable_named_by(value.IgnoreParenImpCasts());
    const StringRef text = program_.text(value.getSourceRange());
    const bool is_named = variable != nullptr ? variable->getDeclContext()->isTranslationUnit()
                                              : value.getBeginLoc().isMacroID() &&
                                                    isa<IntegerLiteral>(value.IgnoreParenImpCasts());
    const bool is_whole = Lexer::makeFileCharRange(CharSourceRange::getTokenRange(value.getSourceRange()),
                                                   program_.manager, program_.context.getLangOpts())
                              .isValid();
    return is_named && is_whole && isValidAsciiIdentifier(text) ? text.str() : fmt::format("{}", number);
  }

  bool spell(const Expr& written, bool is_operand, int depth) {
    if (++depth > deepest) return false;
    if (const auto number = constant_value(&written, program_.context)) {
      length_.pieces.push_back({constant_text(written, *number)});
      return true;
    }
    const Expr* value = written.IgnoreParenCasts();
    if (const auto* operation = dyn_cast<BinaryOperator>(value)) {
      if (!operation->isAdditiveOp() && operation->getOpcode() != BO_Mul) return false;
      if (is_operand) length_.pieces.push_back({"("});
      const bool has_left = spell(*operation->getLHS(), true, depth);
      length_.pieces.push_back({" " + operation->getOpcodeStr().str() + " "});
      const bool has_right = spell(*operation->getRHS(), true, depth);
      if (is_operand) length_.pieces.push_back({")"});
      return has_left && has_right;
    }
    if (const auto* member = dyn_cast<MemberExpr>(value); member != nullptr && !member->isArrow()) {
      if (!spell(*member->getBase(), true, depth) || length_.pieces.back().parameter < 0) return false;
      length_.pieces.back().text += "." + member->getMemberDecl()->getNameAsString();
      return true;
    }
    const VarDecl* variable = variable_named_by(value);
    const auto* parameter = dyn_cast_or_null<ParmVarDecl>(variable);
    const auto* function =
        parameter != nullptr ? dyn_cast<FunctionDecl>(parameter->getDeclContext()) : nullptr;
    if (function != nullptr && is_kernel(*function)) {
      length_.kernel = symbol_of(program_, *function);
      length_.pieces.push_back(
          {parameter->getNameAsString(), static_cast<int>(parameter->getFunctionScopeIndex())});
      return true;
    }
    const std::vector<const Expr*> values =
        variable != nullptr ? values_of(*variable) : std::vector<const Expr*>();
    return !values.empty() && spell(*values.front(), is_operand, depth);
  }

  const Program& program_;
  const Functions* callers_;
  std::vector<const Expr*> factors_;
  llvm::DenseMap<const VarDecl*, const Expr*> arguments_;  // of the helpers that compute the index
  llvm::DenseSet<const VarDecl*> followed_;
  double shifted_by_ = 1;
  RowLength length_;
};

}  // namespace

std::string RowLength::text(llvm::function_ref<std::string(const Piece&)> argument_for) const {
  std::string all;
  for (const Piece& piece : pieces) {
    const std::string text = piece.parameter < 0 ? piece.text : argument_for(piece);
    if (text.empty()) return "";
    const bool needs_brackets =
        piece.parameter >= 0 && pieces.size() > 1 && text.find_first_of(" +-?<") != std::string::npos;
    all += needs_brackets ? "(" + text + ")" : text;
  }
  return all;
}

std::optional<RowLength> row_length_of(const Program& program, const Expr& element,
                                       const Functions* callers) {
  return RowLengthFinder(program, callers).find(element);
}

bool steps_with_threads(const Program& program, const Expr& index) {
  return RowLengthFinder(program).steps(index);
}

}  // namespace check
