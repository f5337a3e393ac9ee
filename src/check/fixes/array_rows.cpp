#include "check/fixes/array_reader.hpp"
#include "check/flow/effects.hpp"
#include "check/flow/memory_helpers.hpp"
#include "check/flow/object_use.hpp"

namespace check {

using namespace clang;

namespace {

bool only_qualifies(const Stmt* statement) {
  const auto* conversion = dyn_cast_or_null<ImplicitCastExpr>(statement);
  return isa_and_nonnull<ParenExpr>(statement) ||
         (conversion != nullptr && conversion->getCastKind() == CK_NoOp);
}

}  // namespace

std::string ArrayReader::record_spelling() const {
  return llvm::join(llvm::split(record_name(*record_), "(anonymous namespace)::"), "");
}

// An element of an array in columns is a set of references, which can stand in for a struct only so far.
void ArrayReader::read_row(const Expr& element, const std::string& key) {
  note_waste(element, key);
  const auto* name = dyn_cast<DeclRefExpr>(&element);
  if (name != nullptr && name->refersToEnclosingVariableOrCapture())
    return refuse(key, element, "captures a reference to an element");
  const Expr* value = &element;
  while (only_qualifies(parent_of(value))) value = cast<Expr>(parent_of(value));
  const Stmt* parent = parent_of(value);
  const ParentMap& parents = bounds_.parents_in(*function_);
  if (const auto* member = dyn_cast_or_null<MemberExpr>(parent)) return read_member(*member, key);
  if (operand_of(UO_AddrOf, parent) != nullptr && name == nullptr) return;
  if (const VarDecl* reference = initialised_by(*value, parents);
      reference != nullptr && !key_of(*reference).empty()) {
    web_.holders[key].leads_to.insert(key_of(*reference));
    return;
  }
  if (const CXXConstructExpr* copy = as_plain_copy(parent)) {
    // Where the type is deduced, it would be that of the references.
    const VarDecl* variable = initialised_by(*copy, parents);
    const auto call = invocation_in(parent_of(copy));
    const bool is_named = variable != nullptr
                              ? variable->getType()->getContainedAutoType() == nullptr
                              : call && call->callee != nullptr && call->parameter_for(*copy) != nullptr &&
                                    call->callee->getPrimaryTemplate() == nullptr;
    if (!is_named) wrap(key, element, record_spelling() + "(", ")");
    return;
  }
  if (const CXXOperatorCallExpr* assignment = as_plain_assignment(parent)) {
    const Stmt* outer = parent_of(assignment);
    if (isa_and_nonnull<FullExpr>(outer)) outer = parent_of(outer);
    if (assignment->getArg(0) == value && isa_and_nonnull<Expr, DeclStmt, ReturnStmt>(outer))
      refuse(key, element, "uses the result of assigning to an element");
    return;
  }
  if (const auto call = invocation_in(parent); call && call->callee != nullptr) {
    return call->parameter_for(*value) != nullptr ? read_row_argument(element, *value, *call, key)
                                                  : read_method_call(element, *cast<Expr>(parent), key);
  }
  refuse(key, element, "uses an element of '" + web_.holders[key].name + "' in a way that is not followed");
}

void ArrayReader::read_member(const MemberExpr& member, const std::string& key) {
  if (field_named_by(&member) == nullptr) {
    const auto* call = dyn_cast_or_null<CXXMemberCallExpr>(parent_of(&member));
    return call != nullptr ? read_method_call(member, *call, key)
                           : refuse(key, member, "names a static member through an element");
  }
  const Expr* cell = &member;
  while (cell != nullptr && cell->getType()->isArrayType())
    cell = dyn_cast_or_null<ArraySubscriptExpr>(
        bounds_.parents_in(*function_).getParentIgnoreParenImpCasts(const_cast<Expr*>(cell)));
  const std::string field = "'" + member.getMemberDecl()->getNameAsString() + "'";
  if (cell == nullptr) return refuse(key, member, "uses the array field " + field + " as a pointer");
  if (!bounds_.holds_for_object(*cell, *function_))
    refuse(key, member, "lends " + field + " to code that may step to other fields");
}

// `object` is the element for an operator, and otherwise names the function in it.
void ArrayReader::read_method_call(const Expr& object, const Expr& expression, const std::string& key) {
  const Invocation call = *invocation_in(&expression);
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(call.callee);
  const bool changes = method != nullptr && !method->isConst();
  // An argument that referred to the element would not see what the function does to the copy.
  const auto is_apart = [&](const Expr* argument) {
    const Expr* whole = argument->IgnoreParenImpCasts();
    while (field_named_by(whole) != nullptr && !cast<MemberExpr>(whole)->isArrow())
      whole = cast<MemberExpr>(whole)->getBase()->IgnoreParenImpCasts();
    const VarDecl* variable = variable_named_by(whole);
    const bool is_own = variable != nullptr && !variable->getType()->isReferenceType();
    return is_quiet(program_, argument, false) &&
           (!changes || (!argument->getType()->isPointerType() && (!argument->isLValue() || is_own)));
  };
  const Stmt* outer = parent_of(&expression);
  if (isa_and_nonnull<FullExpr>(outer)) outer = parent_of(outer);
  const bool is_discarded = !isa_and_nonnull<Expr, DeclStmt, ReturnStmt>(outer);
  const bool ends_statement = is_discarded || isa<ReturnStmt>(outer) ||
                              (isa<DeclStmt>(outer) && cast<DeclStmt>(outer)->isSingleDecl());
  if (method == nullptr || !is_quiet(program_, *method, changes) || !llvm::all_of(call.arguments, is_apart) ||
      (expression.isGLValue() && !is_discarded) ||
      (changes &&
       (!ends_statement || may_find_arrays_of(program_, *method, program_.context.getRecordType(record_))))) {
    return refuse(key, expression,
                  "calls '" + function_name(*call.callee) +
                      "' on an element, and a copy is not shown to serve as well");
  }
  const auto* member = isa<CXXMemberCallExpr>(expression) ? cast<MemberExpr>(&object) : nullptr;
  const std::string opening = changes ? "aligned::edit(" : record_spelling() + "(";
  if (member == nullptr) return wrap(key, object, (changes ? "*" : "") + opening, ")");
  wrap(key, *member->getBase(), opening + (member->isArrow() ? "*" : ""), "");
  replace(key, member->getOperatorLoc(), changes ? ")->" : ").");
}

void ArrayReader::read_row_argument(const Expr& element, const Expr& argument, const Invocation& call,
                                    const std::string& key) {
  const ParmVarDecl& parameter = *call.parameter_for(argument);
  const auto is_quiet_argument = [&](const Expr* each) { return is_quiet(program_, each, false); };
  const QualType result = call.callee->getReturnType();
  // Nothing can change the element while such a function runs, so it may as well have a copy.
  if (argument.getType().isConstQualified() && !result->isReferenceType() && !result->isPointerType() &&
      is_quiet(program_, *call.callee, isa<CXXConstructorDecl>(call.callee)) &&
      llvm::all_of(call.arguments, is_quiet_argument)) {
    if (call.callee->getPrimaryTemplate() != nullptr || call.callee->isOverloadedOperator())
      wrap(key, element, record_spelling() + "(", ")");
  } else if (!key_of(parameter).empty() && call.callee->getPrimaryTemplate() == nullptr) {
    web_.holders[key].leads_to.insert(key_of(parameter));
  } else {
    refuse(key, element,
           "lends an element to '" + function_name(*call.callee) + "', which needs its fields side by side");
  }
}

}  // namespace check
