// What variables and memory hold, and where they are.
#include <clang/AST/ASTLambda.h>

#include "check/flow/evaluator.hpp"

namespace check {

using namespace clang;

namespace {

using Fields = Evaluator::Fields;

// The fields that follow a mention, as `a` and `b` do in `v.a.b`. It moves `object` on to the last.
Fields fields_after(const Expr*& object, const ParentMap& parents) {
  Fields fields;
  for (;;) {
    const auto* member = dyn_cast_or_null<MemberExpr>(parents.getParentIgnoreParens(object));
    if (field_named_by(member) == nullptr || member->isArrow() ||
        field_named_by(member)->getParent()->isUnion())
      return fields;
    fields.push_back(field_named_by(member));
    object = member;
  }
}

bool starts_with_fields(const Fields& inner, const Fields& outer) {
  return outer.size() <= inner.size() && std::equal(outer.begin(), outer.end(), inner.begin());
}

StoredValue stored_in(const Expr& object, const Fields& fields) {
  if (!fields.empty()) return {fields.back()->getType(), fields.back()};
  const VarDecl* variable = variable_named_by(&object);
  return {object.getType(),
          variable != nullptr && !variable->getType()->isReferenceType() ? variable : nullptr};
}

// The argument that a parameter stands for.
const Expr* argument_for(const VarDecl& variable, const CallFrame& frame) {
  const auto* parameter = dyn_cast<ParmVarDecl>(&variable);
  return parameter != nullptr && parameter->getDeclContext() == &frame.function &&
                 parameter->getFunctionScopeIndex() < frame.arguments.size()
             ? frame.arguments[parameter->getFunctionScopeIndex()]
             : nullptr;
}

// The frame whose variable it is: another, if a lambda has captured it. Null if that is none of the callers.
const CallFrame* owner_of(const VarDecl& variable, const CallFrame& frame) {
  const CallFrame* owner = &frame;
  while (owner != nullptr && variable.getParentFunctionOrMethod() != &owner->function) owner = owner->caller;
  return owner;
}

// A parameter of the outermost function, which only a store through a pointer could change.
bool is_never_assigned(const VarDecl* variable, const CallFrame& top) {
  return isa_and_nonnull<ParmVarDecl>(variable) && variable->getDeclContext() == &top.function &&
         variable->getType()->isRecordType() &&
         llvm::none_of(mentions_of(*variable, top.function.getBody()), [&](const DeclRefExpr* mention) {
           return llvm::is_contained({ObjectUse::written, ObjectUse::updated}, use_of(*mention, top.parents));
         });
}

}  // namespace

std::int64_t offset_of_field(const FieldDecl& field) {
  const ASTContext& context = field.getASTContext();
  return context.toCharUnitsFromBits(static_cast<std::int64_t>(context.getFieldOffset(&field))).getQuantity();
}

Formula Evaluator::address(const Expr& written, const CallFrame& frame) {
  const Expr& object = *written.IgnoreParens();
  const auto own = [&](const void* node, const CallFrame* owner, const Stmt* since, const VarDecl* variable) {
    const bool is_own =
        variable == nullptr || (variable->hasLocalStorage() && !is_marked(*variable, "shared"));
    return remember(
        Atom("&" + name_for(node, owner)),
        {is_own ? AtomSource::Kind::own : AtomSource::Kind::global, owner, since, &object, &frame, variable},
        true);
  };
  if (const auto* whole = dyn_cast<FullExpr>(&object)) return address(*whole->getSubExpr(), frame);
  if (object.isPRValue() || isa<MaterializeTemporaryExpr, StringLiteral, PredefinedExpr>(object))
    return own(&object, &frame, &object, nullptr);
  if (const Expr* pointer = operand_of(UO_Deref, &object)) return value(*pointer, frame);
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(&object);
      element != nullptr && element->getBase()->getType()->isPointerType() &&
      object.getType()->isConstantSizeType()) {
    return value(*element->getBase(), frame) +
           value(*element->getIdx(), frame) *
               program.context.getTypeSizeInChars(object.getType()).getQuantity();
  }
  if (const auto* conversion = dyn_cast<CastExpr>(&object)) {
    const bool stays = llvm::is_contained({CK_NoOp, CK_LValueBitCast}, conversion->getCastKind()) ||
                       (conversion->path_size() == 1 &&
                        conversion->getSubExpr()->getType()->getAsCXXRecordDecl()->getNumBases() == 1);
    if (stays) return address(*conversion->getSubExpr(), frame);
  }
  if (const FieldDecl* field = field_named_by(&object);
      field != nullptr && !field->getType()->isReferenceType() && !field->getParent()->isInvalidDecl()) {
    const Expr& base = *cast<MemberExpr>(object).getBase();
    return (cast<MemberExpr>(object).isArrow() ? value(base, frame) : address(base, frame)) +
           offset_of_field(*field);
  }
  if (const VarDecl* variable = variable_named_by(&object)) {
    const CallFrame* owner = variable->hasLocalStorage() ? owner_of(*variable, frame) : nullptr;
    const Expr* argument = owner != nullptr ? argument_for(*variable, *owner) : nullptr;
    if (!variable->getType()->isReferenceType()) {
      const Stmt* since = owner == nullptr || isa<ParmVarDecl>(variable) ? nullptr : variable->getInit();
      if (argument != nullptr) since = owner->function.getBody();
      return own(variable->getCanonicalDecl(), owner, since, variable);
    }
    if (argument != nullptr) return address(*argument, *owner->caller);
    if (owner != nullptr && !isa<ParmVarDecl>(variable) && variable->hasInit())
      return address(*variable->getInit(), *owner);
    return remember(Atom("&" + name_for(variable, owner)),
                    {AtomSource::Kind::given, owner, nullptr, &object, &frame, variable}, true);
  }
  const CallFrame* callee = isa<CallExpr>(object) ? enter(object, frame) : nullptr;
  if (const Expr* result = callee != nullptr ? result_of(callee->function) : nullptr)
    return address(*result, *callee);
  return remember(Atom("&" + name_for(&object, &frame)),
                  {AtomSource::Kind::uncertain, &frame, &object, &object, &frame}, true);
}

Formula Evaluator::of_object(const Expr& object, const CallFrame& frame, const Fields& fields) {
  // What a function is given by reference is as the caller left it, unless the function changes it.
  const auto in_caller = [&](const Expr& given, const Fields& parts) -> std::optional<Formula> {
    if (may_store(program, frame.function.getBody(), stored_in(object, parts))) return std::nullopt;
    return value(given, *frame.caller, parts);
  };
  const bool has_object = frame.object != nullptr && !frame.object->getType()->isPointerType() &&
                          !isLambdaCallOperator(&frame.function);
  if (const FieldDecl* field = field_named_by(&object);
      field != nullptr && !field->getType()->isReferenceType() && !field->isBitField()) {
    const auto& member = cast<MemberExpr>(object);
    Fields parts = fields;
    parts.insert(parts.begin(), field);
    if (field->getParent()->isUnion()) return uncertain(object, frame, fields);
    const bool is_of_this = isa<CXXThisExpr>(member.getBase()->IgnoreParenImpCasts());
    std::optional<Formula> found = !member.isArrow()          ? value(*member.getBase(), frame, parts)
                                   : is_of_this && has_object ? in_caller(*frame.object, parts)
                                                              : std::nullopt;
    if (!found) return loaded(object, frame, fields);
    // Whoever asks where a pointer leads needs the member, and not the struct.
    if (const Atom* atom = found->atom(); atom != nullptr && fields.empty() && sources_.contains(atom->key)) {
      AtomSource& source = sources_.at(atom->key);
      if (source.kind != AtomSource::Kind::own && source.kind != AtomSource::Kind::global &&
          (source.expression == nullptr || source.expression->getType()->isRecordType()))
        std::tie(source.expression, source.expression_in) = std::pair(&object, &frame);
    }
    return *found;
  }
  const VarDecl* variable = variable_named_by(&object);
  if (variable == nullptr) {
    return isa<ArraySubscriptExpr, MemberExpr>(object) || operand_of(UO_Deref, &object) != nullptr
               ? loaded(object, frame, fields)
               : uncertain(object, frame, fields);
  }
  if (variable->getType().isVolatileQualified()) return uncertain(object, frame, fields);
  if (variable->getType()->isReferenceType()) {
    const Expr* argument = argument_for(*variable, frame);
    const auto given = argument != nullptr ? in_caller(*argument, fields) : std::nullopt;
    return given ? *given : loaded(object, frame, fields);
  }
  if (variable->hasLocalStorage() && !is_marked(*variable, "shared"))
    return of_variable({&object, object, *variable, frame, fields});
  const bool is_fixed = variable->getType().isConstQualified() && variable->isFileVarDecl() &&
                        variable->hasInit() && variable->hasConstantInitialization();
  return is_fixed ? value(*variable->getInit(), top(), fields) : loaded(object, frame, fields);
}

Formula Evaluator::loaded(const Expr& object, const CallFrame& frame, const Fields& fields) {
  Formula where = address(object, frame);
  for (const FieldDecl* field : fields) where = where + offset_of_field(*field);
  const Atom* base = base_of(where);
  const AtomSource* memory = base != nullptr ? source_of(*base) : nullptr;
  StoredValue stored = stored_in(object, fields);
  if (stored.name == nullptr) stored.name = field_named_by(&object);
  // A function's own variable may have been changed by name.
  if (memory == nullptr ||
      (memory->kind == AtomSource::Kind::own && !is_never_assigned(memory->variable, top())) ||
      stored.type.isVolatileQualified())
    return uncertain(object, frame, fields);
  const auto since = [&](const Stmt* store, const CallFrame* in, bool is_within = false) {
    const std::string type = type_name(stored.type.getCanonicalType().getUnqualifiedType(), program.context);
    return remember(
        Atom(fmt::format("[{} {} {}]", type, is_within ? "in" : "after", name_for(store, in)), {where}),
        {AtomSource::Kind::stored, in, store, &object, &frame}, stored.type->isPointerType());
  };
  if (memory->variable != nullptr && is_marked(*memory->variable, "constant")) return since(nullptr, nullptr);
  const Stmt* at = &object;
  for (const CallFrame* in = &frame; in != nullptr; at = in->call, in = in->caller) {
    const auto jumps = [](const Stmt& part) { return isa<GotoStmt, SwitchStmt>(part); };
    if (holds_statement(in->function.getBody(), jumps) && may_store(program, in->function.getBody(), stored))
      return uncertain(object, frame, fields);
    for (const Earlier& earlier : history_of(*at, in->parents)) {
      const bool is_disregarded =
          disregarded_.first != nullptr &&
          runs_within(earlier.statement, in, *disregarded_.first, *disregarded_.second);
      if (!is_disregarded && may_store(program, earlier.statement, stored))
        return since(earlier.statement, in, earlier.kind == Earlier::Kind::loops);
    }
  }
  return since(nullptr, nullptr);
}

Formula Evaluator::value_before(const Stmt& statement, const VarDecl& variable, const CallFrame& frame) {
  return of_variable({nullptr, statement, variable, frame, {}});
}

bool Evaluator::is_changed_by(const Stmt* statement, const Sought& sought) const {
  return llvm::any_of(mentions_of(sought.variable, statement), [&](const Expr* object) {
    const Fields fields = fields_after(object, sought.frame.parents);
    const ObjectUse use = use_of(*object, sought.frame.parents);
    if (use == ObjectUse::read || use == ObjectUse::lent_const) return false;
    // A method that is not const need not change this field.
    const auto* method = dyn_cast_or_null<MemberExpr>(sought.frame.parents.getParentIgnoreParens(object));
    const Stmt* call = method != nullptr ? sought.frame.parents.getParent(method)
                                         : sought.frame.parents.getParentIgnoreParens(object);
    const auto* callee = isa_and_nonnull<CallExpr>(call) ? cast<CallExpr>(call)->getDirectCallee() : nullptr;
    if (use == ObjectUse::lent && sought.fields.size() > fields.size() && callee != nullptr &&
        program.sources.is_users(*callee) && callee->isUserProvided() &&
        !callee->getReturnType()->isRecordType() &&
        !may_store(program, call, {sought.fields.back()->getType(), sought.fields.back()}))
      return false;
    return starts_with_fields(fields, sought.fields) || starts_with_fields(sought.fields, fields);
  });
}

Formula Evaluator::of_variable(const Sought& sought) {
  const auto& [mention, at, variable, frame, fields] = sought;
  const CallFrame* owner = owner_of(variable, frame);
  if (owner != &frame) {
    // A lambda has captured it.
    const auto* function = cast<FunctionDecl>(variable.getParentFunctionOrMethod());
    if (owner == nullptr && !is_changed_by(frame.function.getBody(), sought)) {
      const QualType type = fields.empty() ? variable.getType() : fields.back()->getType();
      return remember(Atom(name_for(&variable, nullptr, fields)),
                      {AtomSource::Kind::given, nullptr, nullptr, mention, &frame, &variable},
                      type->isPointerType());
    }
    if (owner == nullptr || may_change(function->getBody(), variable, owner->parents))
      return changed_in(at, sought);
    return at_declaration({mention, at, variable, *owner, fields});
  }
  const Stmt* body = frame.function.getBody();
  if (!is_changed_by(body, sought)) return at_declaration(sought);
  const bool is_shared = !is_private(variable, frame.function, frame.parents);
  const StoredValue stored = fields.empty() ? StoredValue{variable.getType(), &variable}
                                            : StoredValue{fields.back()->getType(), fields.back()};
  for (const auto& [kind, statement] : history_of(at, frame.parents)) {
    const auto* declarations = dyn_cast<DeclStmt>(statement);
    if (declarations != nullptr && llvm::is_contained(declarations->decls(), &variable))
      return is_changed_by(statement, sought) ? changed_in(*statement, sought) : at_declaration(sought);
    if (!is_changed_by(statement, sought) && !(is_shared && may_store(program, statement, stored))) continue;
    // Each case may find another value.
    if (isa<SwitchStmt>(statement) && runs_within(&at, &frame, *statement, frame))
      return changed_in(at, sought);
    const bool is_certain =
        kind == Earlier::Kind::ran && !isa_and_nonnull<Expr, DeclStmt>(frame.parents.getParent(statement));
    const std::optional<Formula> set = is_certain ? set_by(*statement, sought) : std::nullopt;
    if (set) return *set;
    // Its value after a loop is not the one that it had in the loop.
    const Formula unknown = changed_in(*statement, sought);
    return kind == Earlier::Kind::loops ? unknown : unknown + Atom("after", {unknown});
  }
  // The history ends where control can jump in.
  const auto jumps = [](const Stmt& part) { return isa<LabelStmt, SwitchCase, LambdaExpr>(part); };
  return holds_statement(body, jumps) ? changed_in(at, sought) : at_declaration(sought);
}

Formula Evaluator::at_declaration(const Sought& sought) {
  const auto& [mention, at, variable, frame, fields] = sought;
  const auto* parameter = dyn_cast<ParmVarDecl>(&variable);
  if (const Expr* argument = argument_for(variable, frame)) return value(*argument, *frame.caller, fields);
  if (parameter == nullptr)
    return variable.hasInit() ? value(*variable.getInit(), frame, fields) : changed_in(at, sought);
  const QualType type = fields.empty() ? variable.getType() : fields.back()->getType();
  return remember(Atom(parameter_name(parameter->getFunctionScopeIndex(), fields)),
                  {AtomSource::Kind::given, nullptr, nullptr, mention, &frame, &variable},
                  type->isPointerType());
}

Formula Evaluator::changed_in(const Stmt& statement, const Sought& sought) {
  const auto& [mention, at, variable, frame, fields] = sought;
  const bool is_pointer = (fields.empty() ? variable.getType() : fields.back()->getType())->isPointerType();
  // A pointer that only ever takes steps stays in the array that it started in.
  const bool only_steps =
      is_pointer && fields.empty() && (variable.hasInit() || isa<ParmVarDecl>(variable)) &&
      owner_of(variable, frame) == &frame &&
      llvm::all_of(mentions_of(variable, frame.function.getBody()), [&](const DeclRefExpr* each) {
        return llvm::is_contained({ObjectUse::read, ObjectUse::updated}, use_of(*each, frame.parents));
      });
  const Atom atom = remember(Atom(name_for(&variable, &frame, fields) + name_for(&statement, &frame)),
                             {AtomSource::Kind::uncertain, &frame, &statement, mention, &frame, &variable},
                             is_pointer && !only_steps);
  return only_steps ? at_declaration(sought) + atom : Formula(atom);
}

std::optional<Formula> Evaluator::set_by(const Stmt& statement, const Sought& sought) {
  const auto before = [&] {
    return of_variable({sought.mention, statement, sought.variable, sought.frame, sought.fields});
  };
  if (const auto* block = dyn_cast<CompoundStmt>(&statement); block != nullptr && block->size() == 1)
    return set_by(*block->body_front(), sought);
  if (const auto* branch = dyn_cast<IfStmt>(&statement)) {
    const QualType type = sought.fields.empty() ? sought.variable.getType() : sought.fields.back()->getType();
    if (branch->hasInitStorage() || !type->isIntegerType() || is_changed_by(branch->getCond(), sought))
      return std::nullopt;
    const auto then = set_by(*branch->getThen(), sought);
    const auto otherwise = branch->hasElseStorage() ? set_by(*branch->getElse(), sought) : before();
    const Formula test = value(*branch->getCond(), sought.frame);
    return then && otherwise ? std::optional(test * *then + (1 - test) * *otherwise) : std::nullopt;
  }
  const auto* whole = dyn_cast<Expr>(&statement);
  const Expr* bare = whole != nullptr ? whole->IgnoreImplicit()->IgnoreParens() : nullptr;
  const auto* step = dyn_cast_or_null<UnaryOperator>(bare);
  const auto* operation = dyn_cast_or_null<BinaryOperator>(bare);
  const CXXOperatorCallExpr* copy = as_plain_assignment(bare);
  const Expr *target = nullptr, *given = nullptr;
  if (copy != nullptr) std::tie(target, given) = std::pair(copy->getArg(0), copy->getArg(1));
  if (operation != nullptr && operation->isAssignmentOp())
    std::tie(target, given) = std::pair(operation->getLHS(), operation->getRHS());
  if (step != nullptr && step->isIncrementDecrementOp()) target = step->getSubExpr();
  if (target == nullptr) return std::nullopt;
  const auto mentions = mentions_of(sought.variable, target);
  const Expr* object = mentions.size() == 1 ? mentions.front() : nullptr;
  const Fields fields = object != nullptr ? fields_after(object, sought.frame.parents) : Fields();
  if (object != target->IgnoreParens() || !starts_with_fields(sought.fields, fields) ||
      is_changed_by(given, sought))
    return std::nullopt;
  const bool is_index =
      target->getType()->isIntegerType() && !program.context.isPromotableIntegerType(target->getType());
  if (given == nullptr)
    return is_index ? std::optional(before() + (step->isIncrementOp() ? 1 : -1)) : std::nullopt;
  Formula number =
      value(*given, sought.frame, {sought.fields.begin() + std::ssize(fields), sought.fields.end()});
  if (copy != nullptr || operation->getOpcode() == BO_Assign) return number;
  if (!given->getType()->isIntegerType() || !is_index) return std::nullopt;
  switch (operation->getOpcode()) {
    case BO_AddAssign: return before() + number;
    case BO_SubAssign: return before() - number;
    case BO_MulAssign: return before() * number;
    case BO_DivAssign: return quotient_of(before(), number);
    case BO_RemAssign: return remainder_of(before(), number);
    default: return std::nullopt;
  }
}

}  // namespace check
