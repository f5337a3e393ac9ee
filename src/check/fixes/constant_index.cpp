#include "check/fixes/places.hpp"
#include "check/fixes/plan.hpp"
#include "check/flow/effects.hpp"
#include "check/flow/ranges.hpp"

namespace check {

using namespace clang;

namespace {

// Each element costs a selection at each access.
constexpr std::uint64_t most_selected_elements = 32;

class ElementSelector {
 public:
  ElementSelector(const Program& program, const VarDecl& array, const FunctionDecl& function, Plan& plan)
      : program_(program),
        array_(array),
        function_(function),
        plan_(plan),
        parents_(function.getBody()),
        name_(array.getNameAsString()) {}

  void rewrite() {
    for (const DeclRefExpr* mention : mentions_of(array_, function_.getBody())) {
      const auto* element = dyn_cast_or_null<ArraySubscriptExpr>(
          parents_.getParentIgnoreParenImpCasts(const_cast<DeclRefExpr*>(mention)));
      const std::string place = program_.place_name(mention->getLocation());
      if (element == nullptr)
        return plan_.refuse(place + " takes its address or size, which may keep it in memory");
      if (!unrolls_to_constant(*element->getIdx()) && !rewrite(*element))
        return plan_.refuse(place + " does more than read, set or add to an element, or does so in a macro");
    }
    const StringRef text = file_text(program_, program_.manager.getExpansionLoc(function_.getLocation()));
    for (const auto& [name, helper] : helpers_) {
      if (text.contains(name + "(")) plan_.refuse("the file already has a function called '" + name + "'");
    }
    if (helpers_.empty()) return;
    const std::size_t offset = place_for_helper(program_, function_);
    edits_.insert({program_.locate(function_.getLocation()).file, offset, 0,
                   in_style_of(text.drop_front(offset),
                               "// An array stays in registers only if every index is a constant.\n" +
                                   llvm::join(llvm::make_second_range(helpers_), ""))});
    plan_.agree_on(program_.place_name(array_.getLocation()), edits_);
  }

 private:
  // The compiler unrolls a short loop whose bounds are constants, or counters of such loops.
  bool unrolls_to_constant(const Expr& index) const {
    if (constant_value(&index, program_.context)) return true;
    const Expr* value = index.IgnoreParenCasts();
    if (const auto* operation = dyn_cast<BinaryOperator>(value))
      return !operation->isAssignmentOp() && unrolls_to_constant(*operation->getLHS()) &&
             unrolls_to_constant(*operation->getRHS());
    const VarDecl* counter = variable_named_by(value);
    for (const Stmt* outer = parents_.getParent(value); counter != nullptr && outer != nullptr;
         outer = parents_.getParent(outer)) {
      const auto* loop = dyn_cast<ForStmt>(outer);
      if (loop == nullptr || !stride_of(*counter, *loop, parents_) || loop->getInit() == nullptr) continue;
      const Expr* first = value_given_to(*counter, *loop->getInit());
      const auto* test = dyn_cast_or_null<BinaryOperator>(loop->getCond());
      return first != nullptr && test != nullptr && mentions_of(*counter, first).empty() &&
             mentions_of(*counter, test->getRHS()).empty() && unrolls_to_constant(*first) &&
             unrolls_to_constant(*test->getRHS());
    }
    return false;
  }

  void replace(SourceLocation from, SourceLocation up_to, const std::string& text) {
    edits_.insert(replacing(program_, from, up_to, text));
  }

  bool rewrite(const ArraySubscriptExpr& element) {
    const Stmt* parent = parents_.getParent(&element);
    const auto* step = dyn_cast<UnaryOperator>(parent);
    const auto* assignment = dyn_cast<BinaryOperator>(parent);
    const bool reads = use_of(element, parents_) == ObjectUse::read;
    const bool adds = (step != nullptr && step->isIncrementDecrementOp()) ||
                      (assignment != nullptr && assignment->getOpcode() == BO_AddAssign);
    const bool sets = assignment != nullptr && assignment->getOpcode() == BO_Assign;
    const auto expanded = [&](const Stmt* part) {
      return program_.manager.getExpansionRange(part->getSourceRange()).getAsRange();
    };
    const SourceRange whole = expanded(reads ? &element : parent), index = expanded(element.getIdx());
    if (!is_written_out(element.getSourceRange()) ||
        (!reads && ((!adds && !sets) || parents_.isConsumedExpr(cast<Expr>(parent)))) ||
        (!reads && assignment != nullptr && !is_quiet_pair(*element.getIdx(), *assignment->getRHS())))
      return false;
    const std::string helper = reads ? name_ + "_at" : (adds ? "add_to_" : "set_") + name_;
    replace(whole.getBegin(), index.getBegin(), helper + "(" + name_ + ", ");
    if (reads || step != nullptr) {
      replace(end_of(program_, index), end_of(program_, whole),
              reads                   ? ")"
              : step->isIncrementOp() ? ", 1)"
                                      : ", -1)");
    } else {
      replace(end_of(program_, index), expanded(assignment->getRHS()).getBegin(), ", ");
      replace(end_of(program_, whole), end_of(program_, whole), ")");
    }
    constexpr const char* loop = "#pragma unroll\n  for (int k = 0; k < N; ++k) ";
    helpers_[helper] = reads ? fmt::format(
                                   "template <class T, int N>\n__device__ T {}(const T (&all)[N], int i) "
                                   "{{\n  T found = all[0];\n"
                                   "{}found = k == i ? all[k] : found;\n  return found;\n}}\n\n",
                                   helper, loop)
                             : fmt::format(
                                   "template <class T, int N, class Value>\n__device__ void {}(T (&all)[N], "
                                   "int i, Value value) {{\n"
                                   "{}all[k] = k == i ? T({}value) : all[k];\n}}\n\n",
                                   helper, loop, adds ? "all[k] + " : "");
    return true;
  }

  // An assignment works out its value before its index, and a call's arguments have no order.
  bool is_quiet_pair(const Expr& index, const Expr& value) const {
    const auto leaves_alone = [&](const Expr& one, const Expr& other) {
      return is_quiet(program_, &one, false) && !holds_statement(&other, [&](const Stmt& part) {
               const VarDecl* variable = variable_named_by(&part);
               return variable != nullptr && may_change(&one, *variable, parents_);
             });
    };
    return leaves_alone(index, value) && leaves_alone(value, index);
  }

  const Program& program_;
  const VarDecl& array_;
  const FunctionDecl& function_;
  Plan& plan_;
  const ParentMap parents_;
  const std::string name_;
  common::TextEdits edits_;
  std::map<std::string, std::string> helpers_;
};

}  // namespace

void plan_fix(const Program& program, const common::ConstantIndex& fix, FixPlan& plan) {
  plan.if_unchanged = "its indices all come from loops of constant length, which only need unrolling";
  for (const VarDecl* array : find_variable(program, fix, plan)) {
    const ConstantArrayType* type = program.context.getAsConstantArrayType(array->getType());
    const auto* function = dyn_cast_or_null<FunctionDecl>(array->getParentFunctionOrMethod());
    const std::string place = program.place_name(array->getLocation());
    if (type == nullptr || !array->hasLocalStorage() || is_marked(*array, "shared") ||
        !type->getElementType()->isArithmeticType() || type->getElementType().isVolatileQualified() ||
        type->getZExtSize() > most_selected_elements)
      return plan.refuse(
          fmt::format("{} declares no local array of up to {} numbers", place, most_selected_elements));
    if (function == nullptr || (!is_kernel(*function) && !is_device_only(*function)))
      return plan.refuse(place + " is in a function that the host may run too");
    ElementSelector(program, *array, *function, plan).rewrite();
  }
}

}  // namespace check
