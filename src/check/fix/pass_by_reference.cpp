#include "check/fix/plans.hpp"

namespace check {

using namespace clang;

namespace {

const FunctionDecl* as_written(const FunctionDecl& function) {
  const FunctionDecl* pattern = function.getTemplateInstantiationPattern(false);
  return pattern != nullptr ? pattern : &function;
}

// The function itself, or every instantiation of its template.
std::vector<const FunctionDecl*> instances_of(const Program& program, const FunctionDecl& function) {
  std::vector<const FunctionDecl*> instances;
  for (const FunctionDecl* other : program.functions) {
    if (declaresSameEntity(as_written(*other), as_written(function))) instances.push_back(other);
  }
  return instances;
}

// Strips member accesses and subscripts of array members.
const Expr* whole_object(const Expr* expression) {
  expression = expression->IgnoreParenImpCasts();
  if (const auto* member = dyn_cast<MemberExpr>(expression)) {
    return member->isArrow() ? expression : whole_object(member->getBase());
  }
  const auto* element = dyn_cast<ArraySubscriptExpr>(expression);
  const bool of_array =
      element != nullptr && element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType();
  return of_array ? whole_object(element->getBase()) : expression;
}

// Any use other than reading a value or binding to const counts as a change.
bool changes(const FunctionDecl& function, const ParmVarDecl& parameter) {
  if (parameter.getType().isConstQualified()) return false;
  llvm::SmallPtrSet<const Stmt*, 16> reads;
  bool changed = false;
  const auto visit = [&](const Stmt& statement) {
    if (const auto* conversion = dyn_cast<ImplicitCastExpr>(&statement)) {
      const bool to_const = conversion->isGLValue() && conversion->getType().isConstQualified();
      if (conversion->getCastKind() == CK_LValueToRValue || to_const) reads.insert(whole_object(conversion));
    }
    // Returning a parameter moves from it, but copying it serves as well.
    const auto* construction = dyn_cast<CXXConstructExpr>(&statement);
    if (construction != nullptr && construction->getNumArgs() == 1 &&
        construction->getConstructor()->isTrivial()) {
      reads.insert(whole_object(construction->getArg(0)));
    }
    const auto* name = dyn_cast<DeclRefExpr>(&statement);
    changed |= name != nullptr && name->getDecl() == &parameter && !reads.contains(name);
  };
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
    for (const CXXCtorInitializer* initializer : constructor->inits())
      for_each_statement(initializer->getInit(), visit);
  }
  for_each_statement(function.getBody(), visit);
  return changed;
}

// Whether the body could change the caller's object by another route, as in scale(*p, p).
bool may_alias(const FunctionDecl& function, const ParmVarDecl& parameter) {
  const RecordDecl* record = record_of(parameter.getType());
  const auto overlaps = [&](QualType type) {
    if (type.isNull() || type.isConstQualified()) return false;
    if (record == nullptr) return function.getASTContext().hasSameUnqualifiedType(type, parameter.getType());
    const RecordDecl* other = record_of(type);
    if (const auto* container = dyn_cast_or_null<ClassTemplateSpecializationDecl>(other)) {
      const TemplateArgument& first = container->getTemplateArgs()[0];
      if (first.getKind() == TemplateArgument::Type && record_of(first.getAsType()) == record) return true;
    }
    return other != nullptr && (contains(*other, *record) || contains(*record, *other));
  };
  bool found = false;
  for_each_statement(function.getBody(), [&](const Stmt& statement) {
    const auto* expression = dyn_cast<Expr>(&statement);
    if (!isa<DeclRefExpr, MemberExpr, CXXThisExpr>(statement)) return;
    const auto* name = dyn_cast<DeclRefExpr>(expression);
    const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    const bool elsewhere =
        variable != nullptr && (!variable->hasLocalStorage() || variable->getType()->isReferenceType());
    found |=
        overlaps(expression->getType()->getPointeeType()) || (elsewhere && overlaps(expression->getType()));
  });
  return found && !isa<CXXConstructorDecl>(function);
}

bool needs_copy(const Program& program, const FunctionDecl& function, unsigned index) {
  // A branch that this view does not compile may change the parameter.
  const FunctionDecl* definition = as_written(function)->getDefinition();
  if (definition == nullptr || definition->getBody() == nullptr) return false;
  const StringRef body = program.text(definition->getBody()->getSourceRange());
  const bool has_unseen_code = body.contains("#if") || body.contains("# if") || body.contains("if constexpr");
  const StringRef name = plain_name(*definition->getParamDecl(index));
  if (name.empty()) return false;
  return has_unseen_code || llvm::any_of(instances_of(program, function), [&](const FunctionDecl* instance) {
           if (!instance->doesThisDeclarationHaveABody()) return false;
           const ParmVarDecl& parameter = *instance->getParamDecl(index);
           return changes(*instance, parameter) ||
                  (parameter.isReferenced() && may_alias(*instance, parameter));
         });
}

bool mentions(StringRef text, const std::string& name) {
  return llvm::Regex("(^|[^A-Za-z0-9_])" + name + "($|[^A-Za-z0-9_])").match(text);
}

bool has_rival_overload(const FunctionDecl& function, unsigned index) {
  const QualType type = function.getParamDecl(index)->getType();
  const auto rivals = function.getDeclContext()->getRedeclContext()->lookup(function.getDeclName());
  return llvm::any_of(rivals, [&](const NamedDecl* declaration) {
    const FunctionDecl* other = declaration->getAsFunction();
    if (other == nullptr || other->getNumParams() <= index || other->isImplicit()) return false;
    if (const FunctionTemplateDecl* family = other->getDescribedFunctionTemplate()) {
      return llvm::any_of(family->specializations(), [](const FunctionDecl* instance) {
        return instance->getTemplateSpecializationKind() != TSK_ImplicitInstantiation;
      });
    }
    const QualType rival = other->getParamDecl(index)->getType();
    return rival->isReferenceType() &&
           function.getASTContext().hasSameUnqualifiedType(rival.getNonReferenceType(), type);
  });
}

bool becomes_function_pointer(const FunctionDecl& function) {
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  return method != nullptr && method->getParent()->isLambda() &&
         llvm::any_of(method->getParent()->methods(), [](const CXXMethodDecl* member) {
           return isa<CXXConversionDecl>(member) && member->isReferenced();
         });
}

std::string copy_obstacle(const Program& program, const FunctionDecl& function, unsigned index) {
  const FunctionDecl& definition = *as_written(function)->getDefinition();
  const ParmVarDecl& parameter = *definition.getParamDecl(index);
  const auto* body = dyn_cast<CompoundStmt>(definition.getBody());
  if (body == nullptr || body->getLBracLoc().isMacroID() || !parameter.getLocation().isFileID() ||
      (definition.isConstexpr() && !program.context.getLangOpts().CPlusPlus14) ||
      mentions(
          program.text({parameter.getLocation(), body->getLBracLoc()}).drop_front(parameter.getName().size()),
          parameter.getNameAsString())) {
    return "it needs a local copy, and there is no place for one";
  }
  const auto* record = dyn_cast_or_null<CXXRecordDecl>(record_of(function.getParamDecl(index)->getType()));
  if (record != nullptr && !record->hasSimpleCopyConstructor() && !record->isTriviallyCopyable()) {
    return "it needs a local copy, and its type may not be copyable";
  }
  return "";
}

void add_copy(const Program& program, const FunctionDecl& definition, const ParmVarDecl& parameter,
              Repair& repair) {
  const std::string name = parameter.getNameAsString();
  std::string renamed = name + "_in";
  while (mentions(program.text(definition.getSourceRange()), renamed)) renamed += "_";
  repair.edits.insert(edit_at(program, parameter.getLocation(), name.size(), renamed));

  // The copy gets a line of its own if the body's first statement has one.
  const SourceLocation inside = cast<CompoundStmt>(definition.getBody())->getLBracLoc().getLocWithOffset(1);
  const StringRef body = program.text(definition.getBody()->getSourceRange()).drop_front();
  const std::size_t line_end = body.find_first_of("\r\n");
  const StringRef rest_of_line = body.take_front(line_end).trim();
  const std::string copy = fmt::format(
      "{} {} = {};", program.text(parameter.getTypeSourceInfo()->getTypeLoc().getSourceRange()).str(), name,
      renamed);
  if (line_end == StringRef::npos || (!rest_of_line.empty() && !rest_of_line.starts_with("//"))) {
    repair.edits.insert(edit_at(program, inside, 0, " " + copy));
    return;
  }
  const StringRef from_line_end = body.drop_front(line_end);
  const StringRef line_break = from_line_end.take_front(from_line_end.starts_with("\r\n") ? 2 : 1);
  const StringRef indent =
      from_line_end.ltrim("\r\n").take_while([](char c) { return c == ' ' || c == '\t'; });
  repair.edits.insert(edit_at(program, inside.getLocWithOffset(static_cast<int>(line_end)), 0,
                              line_break.str() + (indent.empty() ? "  " : indent.str()) + copy));
}

void add_reference(const Program& program, const ParmVarDecl& parameter, Repair& repair) {
  const SourceManager& manager = program.sources.manager();
  const LangOptions& language = program.context.getLangOpts();
  const SourceRange type = parameter.getTypeSourceInfo()->getTypeLoc().getSourceRange();
  SourceLocation last = type.getEnd();
  const std::optional<Token> next = Lexer::findNextToken(last, manager, language);
  if (next && next->is(tok::raw_identifier) && next->getRawIdentifier() == "const")
    last = next->getLocation();
  if (!parameter.getType().isLocalConstQualified())
    repair.edits.insert(edit_at(program, type.getBegin(), 0, "const "));
  // Found in the text, because the last > of `A<B<C>>` is half a token.
  const bool angle = *manager.getCharacterData(last) == '>';
  repair.edits.insert(edit_at(
      program, angle ? last.getLocWithOffset(1) : Lexer::getLocForEndOfToken(last, 0, manager, language), 0,
      "&"));
}

}  // namespace

std::string reference_obstacle(const Program& program, const FunctionDecl& function, unsigned index) {
  const FunctionDecl& written = *as_written(function);
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  if (is_kernel(function)) return "a kernel would receive a host address";
  if (!program.context.getLangOpts().CPlusPlus || function.isExternC()) return "C has no references";
  if (method != nullptr && method->isVirtual()) return "overrides in other files would stop overriding";
  if (written.getNumParams() != function.getNumParams() ||
      llvm::any_of(written.parameters(),
                   [](const ParmVarDecl* parameter) { return parameter->isParameterPack(); })) {
    return "the function has a parameter pack";
  }
  if (has_rival_overload(function, index)) return "it would clash with an overload or a specialization";
  for (const FunctionDecl* instance : instances_of(program, function)) {
    if (program.address_taken.contains(instance->getCanonicalDecl()) || becomes_function_pointer(*instance)) {
      return "the function's address is taken";
    }
    if (instance->getParamDecl(index)->getType()->isPointerType())
      return "the template also takes pointers or arrays";
  }
  for (const FunctionDecl* declaration : written.redecls()) {
    const ParmVarDecl& parameter = *declaration->getParamDecl(index);
    if (!program.sources.is_users(*declaration)) return "a library declares the function too";
    if (parameter.getTypeSourceInfo() == nullptr || declaration->getFunctionTypeLoc().isNull()) {
      return "the function is declared through a typedef";
    }
    const SourceRange type = parameter.getTypeSourceInfo()->getTypeLoc().getSourceRange();
    if (type.getBegin().isMacroID() || type.getEnd().isMacroID()) return "the parameter comes from a macro";
    if (parameter.hasAttr<AlignedAttr>() || parameter.getType().isVolatileQualified()) {
      return "the parameter is itself aligned or volatile";
    }
  }
  return needs_copy(program, function, index) ? copy_obstacle(program, function, index) : "";
}

std::string plan_reference(const Program& program, const FunctionDecl& function, unsigned index,
                           Repairs& repairs) {
  const FunctionDecl& written = *as_written(function);
  // Other files may declare an ordinary function again, with no header in common.
  const Location first = program.locate(written.getCanonicalDecl()->getLocation());
  const RecordDecl* record = record_of(function.getParamDecl(index)->getType());
  const bool shared = &written == &function && function.isExternallyVisible() && !function.isInlined();
  std::string key =
      shared ? fmt::format("{}/{}/{}/{}", function.getQualifiedNameAsString(), function.getNumParams(), index,
                           record != nullptr ? record_name(*record) : "")
             : fmt::format("{}:{}:{}/{}", first.file, first.line, first.column, index);
  Repair repair{.obstacle = reference_obstacle(program, function, index),
                .definition_seen = written.isDefined()};
  if (repair.obstacle.empty()) {
    for (const FunctionDecl* declaration : written.redecls())
      add_reference(program, *declaration->getParamDecl(index), repair);
    if (needs_copy(program, function, index)) {
      add_copy(program, *written.getDefinition(), *written.getDefinition()->getParamDecl(index), repair);
    }
  }
  repairs[key].merge(repair);
  return key;
}

}  // namespace check
