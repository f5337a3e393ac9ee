#include "check/fixes/parameter_copy.hpp"

#include "check/fixes/places.hpp"
#include "check/flow/effects.hpp"

namespace check {

using namespace clang;

namespace {

std::size_t count_of_word(StringRef text, StringRef word) {
  return static_cast<std::size_t>(std::ranges::count(raw_tokens(text), word, &RawToken::text));
}

// Each of its statements reads as `x(other.x)` or `x[1] = other.x[1]`.
bool copies_member_by_member(const Program& program, const CXXConstructorDecl& declared) {
  const auto* constructor = cast_or_null<CXXConstructorDecl>(declared.getDefinition());
  if (constructor == nullptr || !isa_and_nonnull<CompoundStmt>(constructor->getBody())) return false;
  const std::string other = constructor->getParamDecl(0)->getNameAsString() + ".";
  const auto is_copy = [&](StringRef target, const Expr* source) {
    target.consume_front("this->");
    source = source->IgnoreUnlessSpelledInSource();
    if (const CXXConstructExpr* copy = as_plain_copy(source)) source = copy->getArg(0);
    return program.text(source->getSourceRange()) == other + target.str();
  };
  return llvm::all_of(constructor->inits(),
                      [&](const CXXCtorInitializer* each) {
                        return !each->isWritten() ||
                               (each->isMemberInitializer() &&
                                is_copy(plain_name(*each->getMember()), each->getInit()));
                      }) &&
         llvm::all_of(constructor->getBody()->children(), [&](const Stmt* statement) {
           const auto* assignment = dyn_cast<BinaryOperator>(statement);
           return assignment != nullptr && assignment->getOpcode() == BO_Assign &&
                  is_copy(program.text(assignment->getLHS()->getSourceRange()), assignment->getRHS());
         });
}

// Whether one copy more or less goes unnoticed. A library's types are taken to be values.
bool copies_unnoticed(const Program& program, QualType type) {
  const auto* record = dyn_cast_or_null<CXXRecordDecl>(record_of(type));
  if (record == nullptr || record->isTriviallyCopyable()) return true;
  const auto holds_for = [&](QualType part) { return copies_unnoticed(program, part); };
  if (!program.sources.is_users(*record)) return llvm::all_of(type_arguments(record), holds_for);
  const CXXDestructorDecl* destructor = record->getDestructor();
  const bool ends_quietly = destructor == nullptr || !destructor->isUserProvided() ||
                            (destructor->getBody() != nullptr && destructor->getBody()->children().empty());
  return ends_quietly && llvm::all_of(parts_of(*record), holds_for) &&
         llvm::all_of(record->ctors(), [&](const CXXConstructorDecl* each) {
           return !each->isCopyOrMoveConstructor() || !each->isUserProvided() ||
                  copies_member_by_member(program, *each);
         });
}

// In quiet code, no call keeps a reference to its argument, except as its result.
bool is_only_read(const Expr& object, const ParentMap& parents) {
  const ObjectUse use = use_of(object, parents);
  if (use != ObjectUse::lent_const) return use == ObjectUse::read;
  const Stmt* user = parents.getParent(&object);
  while (isa_and_nonnull<ParenExpr, ImplicitCastExpr, MemberExpr, ArraySubscriptExpr>(user))
    user = parents.getParent(user);
  if (!isa_and_nonnull<CallExpr, CXXConstructExpr>(user)) return false;
  const auto& result = *cast<Expr>(user);
  return result.isPRValue() ? !result.getType()->isPointerType() : is_only_read(result, parents);
}

// Unlike quiet code, an argument may take addresses, and make lambdas and the library's wrappers.
bool may_write_memory(const Program& program, const Stmt* part) {
  const auto* made = dyn_cast_or_null<CXXConstructExpr>(part);
  const auto* operation = dyn_cast_or_null<UnaryOperator>(part);
  const auto* assignment = dyn_cast_or_null<BinaryOperator>(part);
  if (part == nullptr) return false;
  if (const auto* lambda = dyn_cast<LambdaExpr>(part))
    return llvm::any_of(lambda->capture_inits(), std::bind_front(may_write_memory, std::cref(program)));
  const auto* conversion = dyn_cast<CXXMemberCallExpr>(part);
  if (conversion != nullptr && isa<LambdaExpr>(conversion->getImplicitObjectArgument()->IgnoreImplicit()) &&
      isa_and_nonnull<CXXConversionDecl>(conversion->getMethodDecl()))
    return false;
  const bool acts =
      isa<CallExpr, StmtExpr, CXXDefaultArgExpr>(part) ||
      (made != nullptr && program.sources.is_in_project(made->getConstructor()->getLocation())) ||
      (operation != nullptr && operation->isIncrementDecrementOp()) ||
      (assignment != nullptr && assignment->isAssignmentOp());
  return acts ? cast<Expr>(part)->HasSideEffects(program.context) && !is_quiet(program, part, false)
              : llvm::any_of(part->children(), std::bind_front(may_write_memory, std::cref(program)));
}

class ParameterCopy {
 public:
  ParameterCopy(const Program& program, const FunctionDecl& instance, unsigned index, Plan& plan)
      : program_(program),
        instance_(instance),
        index_(index),
        parameter_(*instance.getParamDecl(index)),
        plan_(plan),
        is_unnoticed_(copies_unnoticed(program, parameter_.getType())) {}

  void read_definition() {
    const FunctionDecl* written = as_written(instance_).getDefinition();
    if (written == nullptr || written->getBody() == nullptr || !instance_.doesThisDeclarationHaveABody())
      return;
    const auto* body = dyn_cast<CompoundStmt>(instance_.getBody());
    const StringRef name = plain_name(*written->getParamDecl(index_));
    const auto* constructor = dyn_cast<CXXConstructorDecl>(&instance_);
    std::vector<const Stmt*> steps;
    if (constructor != nullptr) {
      for (const CXXCtorInitializer* initialiser : constructor->inits())
        steps.push_back(initialiser->getInit());
    }
    const std::size_t initialisers = steps.size();
    if (body != nullptr) llvm::append_range(steps, body->body());
    // A name that the syntax tree lacks stands in a decltype, or in a branch that this instance drops.
    const StringRef text = program_.text(written->getBody()->getSourceRange());
    const bool is_named_in_body =
        count_of_word(text, name) > 0 || !mentions_of(parameter_, instance_.getBody()).empty();
    const bool is_all_seen =
        count_of_word(text, name) <= places_named_in(instance_.getBody(), name) &&
        (!is_named_in_body || !may_hide_code(program_, written->getBody()->getSourceRange()));
    const CXXRecordDecl* record = parameter_.getType()->getAsCXXRecordDecl();
    // A reference to const still lets mutable members change, and is not sliced.
    const bool is_plain = is_unnoticed_ && (record == nullptr || !record->hasDefinition() ||
                                            (!record->hasMutableFields() && !record->isPolymorphic()));
    if (body != nullptr && is_plain && is_all_seen && stays_unchanged(steps, constructor != nullptr)) return;

    const ArrayRef<const Stmt*> before_body = ArrayRef(steps).take_front(initialisers);
    const bool can_wait = llvm::all_of(before_body, [&](const Stmt* step) {
      return is_quiet(program_, step, true) && only_reads(step) &&
             (is_plain || mentions_of(parameter_, step).empty());
    });
    if (body == nullptr || name.empty() || !can_wait || !add_copy(*written, before_body))
      plan_.refuse(program_.place_name(parameter_.getLocation()) +
                   " needs a local copy, and there is no place for one");
  }

  void read_calls() {
    std::set<const FunctionDecl*> callers;
    for (const Program::Use& use : program_.uses) {
      if (declaresSameEntity(use.callee, &instance_)) callers.insert(use.caller);
    }
    for (const FunctionDecl* caller : callers) {
      if (const auto* constructor = dyn_cast_or_null<CXXConstructorDecl>(caller)) {
        for (const CXXCtorInitializer* initialiser : constructor->inits())
          read_calls_in(initialiser->getInit(), caller);
      }
      if (caller != nullptr) read_calls_in(caller->getBody(), caller);
    }
    for (const ValueDecl* declared :
         callers.contains(nullptr) ? program_.variables : std::vector<const ValueDecl*>()) {
      const auto* global = dyn_cast<VarDecl>(declared);
      if (global != nullptr && !global->isLocalVarDeclOrParm()) read_calls_in(global->getInit(), nullptr);
    }
  }

 private:
  // Of the parameter, and of any member that has its name.
  std::size_t places_named_in(const Stmt* root, StringRef name) const {
    std::set<SourceLocation> places;
    for_each_statement(root, [&](const Stmt& statement) {
      const FieldDecl* field = field_named_by(&statement);
      if (variable_named_by(&statement) == &parameter_ || (field != nullptr && plain_name(*field) == name))
        places.insert(program_.manager.getSpellingLoc(cast<Expr>(statement).getExprLoc()));
    });
    return places.size();
  }

  bool only_reads(const Stmt* step) const {
    const ParentMap parents(const_cast<Stmt*>(step));
    return llvm::all_of(mentions_of(parameter_, step),
                        [&](const Expr* mention) { return is_only_read(*mention, parents); });
  }

  // Nothing can change the argument before the function's last look at it.
  bool stays_unchanged(ArrayRef<const Stmt*> steps, bool owns_this) const {
    while (!steps.empty() && mentions_of(parameter_, steps.back()).empty()) steps = steps.drop_back();
    const auto is_quiet_step = [&](const Stmt* step) { return is_quiet(program_, step, owns_this); };
    if (steps.empty()) return true;
    // An assignment writes once both of its sides are known.
    const auto* last = dyn_cast<Expr>(steps.back());
    const auto* scalar = dyn_cast_or_null<BinaryOperator>(last != nullptr ? last->IgnoreImplicit() : nullptr);
    const CXXOperatorCallExpr* whole =
        last != nullptr ? as_plain_assignment(last->IgnoreImplicit()) : nullptr;
    const bool ends_quietly = whole != nullptr ? llvm::all_of(whole->arguments(), is_quiet_step)
                              : scalar != nullptr && scalar->isAssignmentOp()
                                  ? llvm::all_of(scalar->children(), is_quiet_step)
                                  : is_quiet_step(steps.back());
    return ends_quietly && llvm::all_of(steps.drop_back(), is_quiet_step) &&
           llvm::all_of(steps, [&](const Stmt* step) { return only_reads(step); });
  }

  // Returns whether there is a place for it.
  bool add_copy(const FunctionDecl& written, ArrayRef<const Stmt*> initialisers) {
    const ParmVarDecl& parameter = *written.getParamDecl(index_);
    const SourceLocation brace = cast<CompoundStmt>(written.getBody())->getLBracLoc();
    const std::string name = parameter.getNameAsString();
    if (brace.isMacroID() || !parameter.getLocation().isFileID() ||
        (written.isConstexpr() && !program_.context.getLangOpts().CPlusPlus14))
      return false;
    std::string renamed = name + "_in";
    while (count_of_word(program_.text(written.getSourceRange()), renamed) > 0) renamed += "_";
    const auto rename = [&](SourceLocation place) {
      plan_.edits.insert(
          replacing(program_, place, place.getLocWithOffset(static_cast<int>(name.size())), renamed));
    };
    rename(parameter.getLocation());
    // Any other mention before the body, as in a trailing return type, would lose its meaning.
    SourceLocation head_end = brace;
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&written)) {
      for (const CXXCtorInitializer* each : constructor->inits()) {
        if (each->isWritten()) head_end = std::min(head_end, each->getSourceLocation());
      }
    }
    const StringRef head = program_.text({parameter.getLocation(), head_end});
    if (count_of_word(head.take_front(head.rfind(head_end == brace ? '{' : ':')), name) > 1) return false;
    for (const Stmt* initialiser : initialisers) {
      for (const DeclRefExpr* mention : mentions_of(parameter_, initialiser)) {
        if (mention->getLocation().isMacroID()) return false;
        rename(mention->getLocation());
      }
    }

    // The copy gets a line of its own if the body's first statement has one.
    const SourceLocation inside = brace.getLocWithOffset(1);
    const StringRef body = program_.text(written.getBody()->getSourceRange()).drop_front();
    const std::size_t line_end = body.find_first_of("\r\n");
    const StringRef rest_of_line = body.take_front(line_end).trim();
    const std::string copy = fmt::format(
        "{}{} {} = {};", parameter.getType().isLocalConstQualified() ? "const " : "",
        program_.text(parameter.getTypeSourceInfo()->getTypeLoc().getSourceRange()).str(), name, renamed);
    if (line_end == StringRef::npos || (!rest_of_line.empty() && !rest_of_line.starts_with("//"))) {
      plan_.edits.insert(inserting(program_, inside, " " + copy));
      return true;
    }
    const StringRef from_line_end = body.drop_front(line_end);
    const StringRef line_break = from_line_end.take_front(from_line_end.starts_with("\r\n") ? 2 : 1);
    const StringRef indent =
        from_line_end.ltrim("\r\n").take_while([](char c) { return c == ' ' || c == '\t'; });
    plan_.edits.insert(inserting(program_, inside.getLocWithOffset(static_cast<int>(line_end)),
                                 line_break.str() + (indent.empty() ? "  " : indent.str()) + copy));
    return true;
  }

  void read_calls_in(const Stmt* root, const FunctionDecl* caller) {
    for_each_statement(root, [&](const Stmt& statement) {
      const auto* call = dyn_cast<CallExpr>(&statement);
      const auto* made = dyn_cast<CXXConstructExpr>(&statement);
      if (!declaresSameEntity(call != nullptr   ? call->getDirectCallee()
                              : made != nullptr ? made->getConstructor()
                                                : nullptr,
                              &instance_))
        return;
      const unsigned position =
          index_ + (isa<CXXOperatorCallExpr>(statement) && isa<CXXMethodDecl>(instance_) ? 1 : 0);
      read_argument(statement, *(call != nullptr ? call->getArg(position) : made->getArg(position)), caller);
    });
  }

  void read_argument(const Stmt& call, const Expr& argument, const FunctionDecl* caller) {
    const Expr* source = argument.IgnoreImplicit();
    const auto* copy = dyn_cast<CXXConstructExpr>(source);
    if (copy != nullptr && !isa<CXXTemporaryObjectExpr>(copy) &&
        copy->getConstructor()->isCopyOrMoveConstructor())
      source = copy->getArg(0)->IgnoreImplicit();
    const std::string place = program_.place_name(call.getBeginLoc());
    const bool is_emptied =
        source->isXValue() && parameter_.getType().isDestructedType() != QualType::DK_none;
    if (is_emptied || (!is_unnoticed_ && !source->isLValue()))
      return plan_.refuse(place + " moves an object into it, where a reference would have to copy");
    if (!source->isGLValue() || !may_change_meanwhile(call, argument, *source, caller)) return;
    if (!is_unnoticed_ || !is_written_out(source->getSourceRange()) ||
        (caller != nullptr && caller->isTemplateInstantiation()))
      return plan_.refuse(place + " may change the argument while it computes the others");
    plan_.edits.insert(
        inserting(program_, source->getBeginLoc(), type_name(parameter_.getType(), program_.context) + "("));
    plan_.edits.insert(inserting(program_, end_of(program_, source->getSourceRange()), ")"));
  }

  // The copy was made in turn with the other arguments, and the reference is read after all of them.
  bool may_change_meanwhile(const Stmt& call, const Expr& argument, const Expr& source,
                            const FunctionDecl* caller) const {
    const bool has_body = caller != nullptr && caller->getBody() != nullptr;
    ParentMap parents(has_body ? caller->getBody() : nullptr);
    parents.addStmt(const_cast<Stmt*>(&call));
    const auto is_own = [&](const VarDecl& variable) {
      return has_body && is_private(variable, *caller, parents);
    };
    const Expr* object = source.IgnoreParenImpCasts();
    while (field_named_by(object) != nullptr && !cast<MemberExpr>(object)->isArrow() &&
           !field_named_by(object)->getType()->isReferenceType())
      object = cast<MemberExpr>(object)->getBase()->IgnoreParenImpCasts();
    const VarDecl* whole = variable_named_by(object);
    if (whole != nullptr && whole->getType().isConstQualified()) return false;
    if (whole != nullptr && is_own(*whole)) return may_change(&call, *whole, parents);
    return llvm::any_of(call.children(), [&](const Stmt* other) {
      // Quiet code may still change a variable of the caller's, which a pointer could lead to.
      const auto changes_shared_variable = [&](const Stmt& part) {
        const VarDecl* variable = variable_named_by(&part);
        const ObjectUse use = variable != nullptr ? use_of(*cast<Expr>(&part), parents) : ObjectUse::read;
        const auto* method = dyn_cast_or_null<MemberExpr>(parents.getParent(&part));
        const bool is_called_on = use == ObjectUse::lent && method != nullptr &&
                                  isa<CXXMethodDecl>(method->getMemberDecl()) && method != other &&
                                  program_.sources.is_in_project(method->getMemberDecl()->getLocation());
        return (use == ObjectUse::written || use == ObjectUse::updated || is_called_on) &&
               variable->hasLocalStorage() && !is_own(*variable);
      };
      return other != &argument &&
             (may_write_memory(program_, other) || holds_statement(other, changes_shared_variable));
    });
  }

  const Program& program_;
  const FunctionDecl& instance_;
  unsigned index_;
  const ParmVarDecl& parameter_;
  Plan& plan_;
  bool is_unnoticed_;
};

}  // namespace

void keep_copy_where_needed(const Program& program, const FunctionDecl& instance, unsigned index,
                            Plan& plan) {
  ParameterCopy copy(program, instance, index, plan);
  copy.read_definition();
  copy.read_calls();
}

}  // namespace check
