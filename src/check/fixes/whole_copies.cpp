#include "check/fixes/whole_copies.hpp"

#include "check/fixes/places.hpp"
#include "check/flow/effects.hpp"

namespace check {

using namespace clang;

namespace {

class CopyRewriter {
 public:
  CopyRewriter(const Program& program, const common::OnElements& fix, const FunctionDecl& function,
               StringRef prefix, llvm::function_ref<std::string(const Expr&)> arguments)
      : program_(program),
        fix_(fix),
        function_(function),
        parents_(function.getBody()),
        prefix_(prefix),
        arguments_(arguments) {}

  common::TextEdits rewrite() {
    for_each_statement(function_.getBody(), [&](const Stmt& statement) {
      if (const CXXConstructExpr* copy = as_plain_copy(&statement)) rewrite_load(*copy->getArg(0), statement);
      if (const CXXOperatorCallExpr* assignment = as_plain_assignment(&statement)) {
        rewrite_load(*assignment->getArg(1), statement);
        rewrite_store(*assignment);
      }
    });
    return edits_;
  }

 private:
  // `in[i]` or `*p`, on one of the fix's lines.
  const Expr* element_in(const Expr& operand, const Stmt& copy) const {
    const Expr* element = operand.IgnoreParenImpCasts();
    const auto* indexed = dyn_cast<ArraySubscriptExpr>(element);
    if (indexed == nullptr && operand_of(UO_Deref, element) == nullptr) return nullptr;
    const VarDecl* array =
        indexed != nullptr ? variable_named_by(indexed->getBase()->IgnoreParenImpCasts()) : nullptr;
    const bool is_global =
        array == nullptr || !array->getType()->isArrayType() || is_marked(*array, "device");
    // An assignment to a base class leaves the rest of the element alone.
    if (!is_global || !is_movable_struct(element->getType(), fix_.size, program_.context) ||
        !program_.context.hasSameUnqualifiedType(element->getType(), operand.getType()))
      return nullptr;
    const bool is_wanted = covers_any(program_, copy.getSourceRange(), fix_.accesses);
    return is_wanted && is_written_out(element->getSourceRange()) ? element : nullptr;
  }

  void rewrite_load(const Expr& operand, const Stmt& copy) {
    const Expr* element = element_in(operand, copy);
    // An assignment reads its right side's object after it has evaluated its left side.
    const CXXOperatorCallExpr* assignment = as_plain_assignment(&copy);
    if (element == nullptr || (assignment != nullptr && !is_quiet(program_, assignment->getArg(0), false)))
      return;
    edits_.insert(replacing(program_, element->getBeginLoc(), end_of(program_, element->getSourceRange()),
                            fmt::format("aligned::{}load({})", prefix_.str(), arguments_(*element))));
  }

  // The library's stores return nothing, so the assignment's own value must be unused.
  bool is_statement(const Expr& expression) const {
    const Stmt* parent = parents_.getParent(&expression);
    return isa<FullExpr>(parent) ? is_statement(*cast<Expr>(parent))
                                 : !isa<Expr, ReturnStmt, DeclStmt>(parent);
  }

  // An assignment evaluates its right side first, and a call makes no such promise.
  bool is_in_any_order(const Expr& element, const Expr& value) const {
    const bool is_value_quiet = is_quiet(program_, &value, false);
    return !element.HasSideEffects(program_.context) && !holds_statement(&element, [&](const Stmt& part) {
      const VarDecl* variable = variable_named_by(&part);
      if (variable == nullptr) {
        const auto* member = dyn_cast<MemberExpr>(&part);
        const bool loads =
            isa<ArraySubscriptExpr, UnaryOperator>(part) || (member != nullptr && member->isArrow());
        return &part != &element && loads && !is_value_quiet;
      }
      const bool is_out_of_reach = is_private(*variable, function_, parents_) ||
                                   variable->getType().isConstQualified() ||
                                   variable->getType()->isArrayType();
      return may_change(&value, *variable, parents_) || (!is_value_quiet && !is_out_of_reach);
    });
  }

  void rewrite_store(const CXXOperatorCallExpr& assignment) {
    const Expr* element = element_in(*assignment.getArg(0), assignment);
    const Expr* value = assignment.getArg(1)->IgnoreUnlessSpelledInSource();
    const SourceLocation end = end_of(program_, assignment.getSourceRange());
    if (element == nullptr || !is_statement(assignment) || end.isInvalid() ||
        assignment.getOperatorLoc().isMacroID() || !is_in_any_order(*element, *assignment.getArg(1)) ||
        !program_.context.hasSameUnqualifiedType(value->getType(), element->getType()))
      return;
    edits_.insert(replacing(program_, assignment.getBeginLoc(),
                            assignment.getOperatorLoc().getLocWithOffset(1),
                            fmt::format("aligned::{}store({},", prefix_.str(), arguments_(*element))));
    edits_.insert(inserting(program_, end, ")"));
  }

  const Program& program_;
  const common::OnElements& fix_;
  const FunctionDecl& function_;
  ParentMap parents_;
  StringRef prefix_;
  llvm::function_ref<std::string(const Expr&)> arguments_;
  common::TextEdits edits_;
};

bool has_volatile_part(QualType type) {
  const RecordDecl* record = record_of(type);
  return type.isVolatileQualified() ||
         (record != nullptr && llvm::any_of(parts_of(*record), has_volatile_part));
}

}  // namespace

bool is_movable_struct(QualType type, std::uint64_t size, const ASTContext& context) {
  const RecordDecl* record = type->isRecordType() ? record_of(type) : nullptr;
  if (record == nullptr || has_volatile_part(type) || !type.isTriviallyCopyableType(context)) return false;
  // A derived class may keep fields of its own in the padding at the end.
  const ASTRecordLayout& layout = context.getASTRecordLayout(record);
  return size_in_bytes(*record) == size && layout.getDataSize() == layout.getSize() &&
         record->lookup(context.DeclarationNames.getCXXOperatorName(OO_Amp)).empty();
}

std::string address_text(const Program& program, const Expr& element) {
  const Expr* pointer = operand_of(UO_Deref, &element);
  return pointer != nullptr ? program.text(pointer->getSourceRange()).str()
                            : "&" + program.text(element.getSourceRange()).str();
}

common::TextEdits rewrite_copies(const Program& program, const common::OnElements& fix,
                                 const FunctionDecl& function, StringRef prefix,
                                 llvm::function_ref<std::string(const Expr&)> arguments) {
  return CopyRewriter(program, fix, function, prefix, arguments).rewrite();
}

void plan_accesses(const Program& program, const common::OnElements& fix, StringRef header, Plan& plan,
                   bool& lacks_headers, llvm::function_ref<common::TextEdits(const FunctionDecl&)> rewrite) {
  for (const FunctionDecl* function : functions_on_lines(program, fix, plan)) {
    const common::TextEdits edits = rewrite(*function);
    if (edits.empty()) continue;
    plan.edits.insert(edits.begin(), edits.end());
    if (!program.context.getLangOpts().CPlusPlus17) plan.refuse("aligned's headers need C++17");
    use_header(program, *function, header, plan, lacks_headers);
  }
  if (plan.is_found) {
    plan.if_unchanged =
        first_line_of(fix) +
        " neither copies the whole struct, nor uses it in a way that a copy is shown to serve";
  }
}

}  // namespace check
