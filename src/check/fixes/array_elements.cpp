#include "check/fixes/array_reader.hpp"
#include "check/fixes/places.hpp"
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

// What the statement may write other than its function's own variables: an lvalue, or a pointer that it
// lends.
std::vector<const Expr*> memory_written_by(const Program& program, const Stmt& statement) {
  std::vector<const Expr*> targets;
  const auto* operation = dyn_cast<BinaryOperator>(&statement);
  const auto* step = dyn_cast<UnaryOperator>(&statement);
  if (operation != nullptr && operation->isAssignmentOp()) targets.push_back(operation->getLHS());
  if (step != nullptr && step->isIncrementDecrementOp()) targets.push_back(step->getSubExpr());
  const auto* call = dyn_cast<CallExpr>(&statement);
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee != nullptr && (callee->isImplicit() || !program.sources.is_users(*callee))) {
    for (const Expr* argument : call->arguments()) {
      const QualType target =
          argument->isLValue() ? argument->getType() : argument->getType()->getPointeeType();
      if (!target.isNull() && !target.isConstQualified()) targets.push_back(argument);
    }
  }
  std::erase_if(targets, [](const Expr* target) {
    for (target = target->IgnoreParens(); isa<MemberExpr>(target) && !cast<MemberExpr>(target)->isArrow();)
      target = cast<MemberExpr>(target)->getBase()->IgnoreParens();
    const VarDecl* variable = variable_named_by(target);
    return variable != nullptr && variable->hasLocalStorage() && !variable->getType()->isReferenceType();
  });
  return targets;
}

}  // namespace

void ArrayReader::note_waste(const Expr& element, const std::string& key) {
  if (!is_profiled_view(program_) || !program_.device_functions.contains(function_)) return;
  // A statement's instructions may be counted on any of its lines.
  const Stmt* statement = &element;
  while (isa_and_nonnull<Expr>(parent_of(statement))) statement = parent_of(statement);
  // The lines of a function that is only lent the element show the waste too.
  const bool is_lent = holds_statement(statement, [&](const Stmt& part) {
    const FunctionDecl* callee = function_used_by(part);
    return callee != nullptr && callee->getDefinition() != nullptr &&
           covers_any(program_, callee->getDefinition()->getSourceRange(), fix_.accesses);
  });
  const bool may_be_kept = isa_and_nonnull<DeclStmt, ReturnStmt>(parent_of(statement)) &&
                           (layout_ == ArrayLayout::columns || cast<Expr>(statement)->isGLValue());
  if (!covers_any(program_, statement->getSourceRange(), fix_.accesses) && !is_lent &&
      !(may_be_kept && covers_any(program_, function_->getSourceRange(), fix_.accesses)))
    return;
  ArrayHolder& holder = web_.holders[key];
  if (layout_ == ArrayLayout::columns) {
    // A reference leads nowhere upstream, so the array is found where the reference is made.
    holder.is_wasteful |= variable_named_by(&element) == nullptr;
    return;
  }
  const auto* member = dyn_cast<MemberExpr>(&element);
  const std::optional<RowLength> length =
      row_length_of(program_, member != nullptr ? *member->getBase() : element);
  if (!length ||
      (length->constant && fix_.size != 0 &&
       *length->constant * static_cast<double>(holder.element_size) != static_cast<double>(fix_.size)))
    return;
  if (layout_ == ArrayLayout::copy && !holder.is_wasteful) require_apart_from_writes(element, key);
  holder.is_wasteful = true;
  holder.lengths.push_back(*length);
}

// The copy is made before the launch, so it would miss what the kernel writes through another pointer.
void ArrayReader::require_apart_from_writes(const Expr& element, const std::string& key) {
  llvm::SetVector<const FunctionDecl*> related;
  related.insert(function_);
  for (const bool finds_callers : {true, false}) {
    for (std::size_t i = 0; i < related.size(); ++i) {
      for (const Program::Use& use : program_.uses) {
        const FunctionDecl* callee = use.callee->getDefinition();
        if (is_kernel(*use.callee) || use.caller == nullptr ||
            !program_.device_functions.contains(use.caller))
          continue;
        if (finds_callers && callee == related[i]) related.insert(use.caller);
        if (finds_callers || use.caller != related[i] || !program_.sources.is_users(*use.callee)) continue;
        if (callee != nullptr) related.insert(callee);
        if (callee == nullptr && !use.callee->isImplicit())
          web_.holders[key].obstacle.note(program_.locate(use.place),
                                          "calls a function of another file, which may write it");
      }
    }
  }
  for (const FunctionDecl* function : related) {
    if (function->isImplicit() || function->isDefaulted()) continue;
    for_each_statement(function->getBody(), [&](const Stmt& part) {
      const auto* call = dyn_cast<CallExpr>(&part);
      const auto* assembly = dyn_cast<GCCAsmStmt>(&part);
      if ((assembly != nullptr && assembly_text(*assembly).find('[') != std::string::npos) ||
          (call != nullptr && call->getDirectCallee() == nullptr))
        refuse(key, part, "may write any memory");
      for (const Expr* target : memory_written_by(program_, part))
        web_.holders[key].apart_from_writes.push_back(
            never_overlap(program_, {&element, function_}, {target, function}));
    });
  }
}

// An element of a transposed array is an ordinary object, whose neighbours are others than before.
void ArrayReader::read_cell(const Expr& element, const std::string& key) {
  note_waste(element, key);
  ArrayHolder& holder = web_.holders[key];
  const ParentMap& parents = bounds_.parents_in(*function_);
  const auto* indexed = dyn_cast<ArraySubscriptExpr>(&element);
  const auto index = indexed != nullptr && written(indexed->getRBracketLoc())
                         ? written(indexed->getIdx()->getSourceRange())
                         : std::nullopt;
  holder.needs_type |= !index;
  if (index) {
    holder.subscripts.push_back({*index, place_for_helper(program_, *function_)});
  }
  const Stmt* parent = parents.getParentIgnoreParens(&element);
  if (operand_of(UO_AddrOf, parent) != nullptr && !array_in(cast<Expr>(parent)).empty()) return;
  const ObjectUse use = use_of(element, parents);
  if (layout_ == ArrayLayout::copy && use != ObjectUse::read && use != ObjectUse::lent_const)
    refuse(key, element, "may write '" + holder.name + "', and the copy would not be written back");
  if (element.isGLValue() && !bounds_.holds_for_object(element, *function_))
    refuse(key, element, "lends an element of '" + holder.name + "' to code that may step to its neighbours");
}

// Returns whether the pointer serves one element only, as in atomicAdd(&a[i], x).
bool ArrayReader::read_cell_address(const Expr& pointer, const std::string& key) {
  const Expr* operand = operand_of(UO_AddrOf, &pointer);
  const auto* indexed = operand != nullptr ? dyn_cast<ArraySubscriptExpr>(operand->IgnoreParens()) : nullptr;
  const Expr* argument = &pointer;
  while (isa_and_nonnull<CastExpr, ParenExpr>(parent_of(argument)))
    argument = cast<Expr>(parent_of(argument));
  const Stmt* parent = parent_of(argument);
  const auto call = invocation_in(parent);
  const bool is_outermost = !isa<ImplicitCastExpr, ParenExpr>(pointer) && pointer.getType()->isPointerType();
  if (is_outermost && call && call->callee != nullptr && !program_.sources.is_users(*call->callee) &&
      !plain_name(*call->callee).starts_with("cuda") && bounds_.holds_for_pointer(pointer, *function_)) {
    if (layout_ == ArrayLayout::copy && !argument->getType()->getPointeeType().isConstQualified())
      refuse(key, pointer,
             "may write '" + web_.holders[key].name + "', and the copy would not be written back");
    for (const Expr* outer = &pointer; outer != parent; outer = cast<Expr>(parent_of(outer)))
      taken_.insert(outer);
    if (operand != nullptr) return true;
    note_waste(pointer, key);
    web_.holders[key].needs_type = true;
    const bool is_name = isa<DeclRefExpr, MemberExpr>(pointer);
    wrap(key, pointer, is_name ? "&" : "&*(", is_name ? "[0]" : ")");
    return true;
  }
  if (operand == nullptr) return false;
  if (indexed == nullptr) {
    refuse(key, pointer, "takes the address of an element of '" + web_.holders[key].name + "'");
    return true;
  }
  // `&a[i]` would be an ordinary pointer, so it becomes `a + i`.
  const auto whole = written(pointer.getSourceRange()), base = written(indexed->getBase()->getSourceRange()),
             index = written(indexed->getIdx()->getSourceRange());
  if (!whole || !base || !index || !written(indexed->getRBracketLoc())) {
    refuse(key, pointer, "takes the address of an element of '" + web_.holders[key].name + "' in a macro");
    return true;
  }
  const Expr* inner = indexed->getIdx()->IgnoreImplicit();
  const auto* product = dyn_cast<BinaryOperator>(inner);
  const auto* assignment = dyn_cast_or_null<BinaryOperator>(parent);
  const bool binds_loosely =
      isa<ConditionalOperator>(inner) || (product != nullptr && !product->isMultiplicativeOp());
  const bool is_operand =
      isa_and_nonnull<Expr>(parent) && !call && (assignment == nullptr || !assignment->isAssignmentOp());
  common::TextEdits& edits = web_.holders[key].edits;
  edits.insert({whole->file, whole->begin, base->begin - whole->begin, is_operand ? "(" : ""});
  edits.insert({whole->file, base->end, index->begin - base->end, binds_loosely ? " + (" : " + "});
  edits.insert({whole->file, index->end, whole->end - index->end,
                std::string(int(binds_loosely) + int(is_operand), ')')});
  return false;
}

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
