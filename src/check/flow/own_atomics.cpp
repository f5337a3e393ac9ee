#include "check/flow/own_atomics.hpp"

#include "check/flow/effects.hpp"
#include "check/flow/history.hpp"
#include "check/flow/memory_uses.hpp"

namespace check {

using namespace clang;

namespace {

class SwapLoop {
 public:
  SwapLoop(const Program& program, const FunctionDecl& function)
      : program_(program),
        function_(function),
        parents_(function.getBody()),
        value_(*function.getParamDecl(1)) {}

  StringRef operation() {
    std::vector<const CallExpr*> swaps;
    for_each_statement(function_.getBody(), [&](const Stmt& part) {
      if (isa<CallExpr>(part) && atomic_operation(program_, cast<CallExpr>(part)) == "CAS")
        swaps.push_back(cast<CallExpr>(&part));
    });
    if (swaps.size() != 1) return "";
    swap_ = swaps.front();
    const std::vector<Earlier> history = history_of(*swap_, parents_);
    const bool retries =
        llvm::any_of(history, [](const Earlier& each) { return each.kind == Earlier::Kind::loops; });
    if (!retries || !is_address(swap_->getArg(0)) || !is_old(swap_->getArg(1))) return "";

    std::set<StringRef> found;
    if (const Expr* wanted = bits_of(swap_->getArg(2)); is_value(wanted)) {
      understood_.insert(wanted);
    } else {
      found.insert(combination_in(*wanted));
    }
    for (const auto& [kind, statement] : history) {
      const auto* test = dyn_cast<BinaryOperator>(statement);
      if (test == nullptr || !test->isRelationalOp() ||
          (kind != Earlier::Kind::held && kind != Earlier::Kind::failed))
        continue;
      const bool is_less =
          llvm::is_contained({BO_LT, BO_LE}, test->getOpcode()) == (kind == Earlier::Kind::held);
      found.insert(!pairs_value_and_old(*test, test->getLHS(), test->getRHS()) ? ""
                   : is_less == is_value(test->getLHS())                       ? "Min"
                                                                               : "Max");
    }
    return found.size() == 1 && does_nothing_else(function_.getBody()) ? *found.begin() : "";
  }

 private:
  // Without the casts and calls that keep every bit.
  const Expr* bits_of(const Expr* expression) const {
    expression = expression->IgnoreParens();
    if (const auto* call = dyn_cast<CallExpr>(expression)) {
      const bool only_retypes = callee_name(*call).starts_with("__") && callee_name(*call).contains("_as_") &&
                                call->getNumArgs() == 1;
      return only_retypes ? bits_of(call->getArg(0)) : expression;
    }
    const auto* conversion = dyn_cast<CastExpr>(expression);
    if (conversion == nullptr) return expression;
    const bool keeps_bits = llvm::is_contained({CK_LValueToRValue, CK_NoOp, CK_BitCast, CK_IntegralCast},
                                               conversion->getCastKind()) &&
                            program_.context.getTypeSize(conversion->getType()) ==
                                program_.context.getTypeSize(conversion->getSubExpr()->getType());
    return keeps_bits ? bits_of(conversion->getSubExpr()) : expression;
  }

  bool is_fixed(const VarDecl& variable) const {
    return !may_change(function_.getBody(), variable, parents_);
  }
  bool is_value(const Expr* expression) const {
    return variable_named_by(expression->IgnoreParenLValueCasts()) == &value_ && is_fixed(value_);
  }

  bool is_address(const Expr* expression) const {
    const VarDecl* pointer = variable_named_by(bits_of(expression));
    return pointer != nullptr && is_fixed(*pointer) &&
           (pointer == function_.getParamDecl(0) ||
            (pointer->isLocalVarDecl() && pointer->hasInit() &&
             mentions_of(*pointer, pointer->getInit()).empty() && is_address(pointer->getInit())));
  }

  // What the address held at some time. `does_nothing_else` sees to it that variables hold nothing else.
  bool is_old(const Expr* expression) const {
    expression = bits_of(expression);
    if (const Expr* pointer = operand_of(UO_Deref, expression)) return is_address(pointer);
    if (const auto* assignment = dyn_cast<BinaryOperator>(expression))
      return assignment->getOpcode() == BO_Assign && variable_named_by(assignment->getLHS()) != nullptr &&
             is_old(assignment->getLHS()) && is_old(assignment->getRHS());
    if (const auto* call = dyn_cast<CallExpr>(expression))
      return call == swap_ || (callee_name(*call) == "__nv_atomic_load_n" && is_address(call->getArg(0)));
    const VarDecl* variable = variable_named_by(expression);
    return variable != nullptr && variable->isLocalVarDecl() && variable->getType()->isArithmeticType() &&
           is_private(*variable, function_, parents_);
  }

  bool pairs_value_and_old(const Expr& whole, const Expr* left, const Expr* right) {
    understood_.insert(&whole);
    return program_.context.hasSameUnqualifiedType(left->getType(), value_.getType()) &&
           (is_value(left) ? is_old(right) : is_value(right) && is_old(left));
  }

  StringRef combination_in(const Expr& wanted) {
    if (const auto* sum = dyn_cast<BinaryOperator>(&wanted))
      return sum->getOpcode() == BO_Add && pairs_value_and_old(wanted, sum->getLHS(), sum->getRHS()) ? "Add"
                                                                                                     : "";
    const auto* call = dyn_cast<CallExpr>(&wanted);
    if (call == nullptr || call->getNumArgs() != 2 || !is_arithmetic_call(program_, *call) ||
        !pairs_value_and_old(wanted, call->getArg(0), call->getArg(1)))
      return "";
    const StringRef name = callee_name(*call);
    return llvm::is_contained({"min", "fmin", "fminf"}, name)   ? "Min"
           : llvm::is_contained({"max", "fmax", "fmaxf"}, name) ? "Max"
                                                                : "";
  }

  bool does_nothing_else(const Stmt* statement) const {
    if (statement == nullptr) return true;
    if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
      return llvm::all_of(declarations->decls(), [&](const Decl* each) {
        const auto* variable = dyn_cast<VarDecl>(each);
        return variable != nullptr &&
               (!variable->hasInit() || is_old(variable->getInit()) || is_address(variable->getInit()));
      });
    }
    if (const auto* expression = dyn_cast<Expr>(statement)) {
      const auto* test = dyn_cast<BinaryOperator>(expression->IgnoreParenImpCasts());
      if (test != nullptr && test->isEqualityOp()) return is_old(test->getLHS()) && is_old(test->getRHS());
      if (test != nullptr && test->isLogicalOp())
        return does_nothing_else(test->getLHS()) && does_nothing_else(test->getRHS());
      return understood_.contains(test) || isa<CXXBoolLiteralExpr>(expression) || is_old(expression);
    }
    return isa<CompoundStmt, IfStmt, WhileStmt, DoStmt, ForStmt, BreakStmt, ReturnStmt, NullStmt>(
               statement) &&
           llvm::all_of(statement->children(), [&](const Stmt* child) { return does_nothing_else(child); });
  }

  const Program& program_;
  const FunctionDecl& function_;
  const ParentMap parents_;
  const ParmVarDecl& value_;
  const CallExpr* swap_ = nullptr;
  llvm::DenseSet<const Expr*> understood_;
};

}  // namespace

StringRef own_atomic_operation(const Program& program, const FunctionDecl& function) {
  if (function.getNumParams() != 2 || isa<CXXMethodDecl>(function) ||
      !function.getParamDecl(0)->getType()->isPointerType() ||
      !function.getParamDecl(1)->getType()->isArithmeticType() ||
      !program.context.hasSameUnqualifiedType(function.getParamDecl(0)->getType()->getPointeeType(),
                                              function.getParamDecl(1)->getType()))
    return "";
  return SwapLoop(program, function).operation();
}

}  // namespace check
