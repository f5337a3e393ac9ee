#include <clang/Analysis/Analyses/ExprMutationAnalyzer.h>

#include "check/ast/words.hpp"
#include "check/rules/by_value_param.hpp"

namespace check {

using namespace clang;

namespace {

// The function itself, or every instantiation of its template.
std::vector<const FunctionDecl*> instances_of(const Program& program, const FunctionDecl& function) {
  std::vector<const FunctionDecl*> instances;
  for (const FunctionDecl* other : program.functions) {
    if (declaresSameEntity(&as_written(*other), &as_written(function))) instances.push_back(other);
  }
  return instances;
}

bool changes(const FunctionDecl& function, const ParmVarDecl& parameter) {
  ExprMutationAnalyzer::Memoized memory;
  return FunctionParmMutationAnalyzer::getFunctionParmMutationAnalyzer(function, function.getASTContext(),
                                                                       memory)
      ->isMutated(&parameter);
}

bool holds_scalar(QualType type, QualType scalar, const ASTContext& context) {
  type = context.getBaseElementType(type);
  if (const auto* vector = type->getAs<VectorType>()) type = vector->getElementType();
  const RecordDecl* record = record_of(type);
  if (record == nullptr) return context.hasSameUnqualifiedType(type, scalar);
  return llvm::any_of(parts_of(*record), [&](QualType part) { return holds_scalar(part, scalar, context); });
}

// The code that it runs is chosen by whoever calls, or at run time.
bool is_callback(const CallExpr& call) {
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(call.getDirectCallee());
  if (method == nullptr) return call.getDirectCallee() == nullptr;
  return method->isVirtual() ||
         (method->getOverloadedOperator() == OO_Call && method->getParent()->isInStdNamespace());
}

// Whether a function could change the caller's object by another route, as in scale(*p, p) or scale(v, &v.x).
class AliasFinder {
 public:
  AliasFinder(const FunctionDecl& function, const ParmVarDecl& parameter)
      : function_(function), type_(parameter.getType()), context_(function.getASTContext()) {}

  bool read(const FunctionDecl& function) {
    if (!seen_.insert(&function).second) return false;
    return holds_statement(function.getBody(), [&](const Stmt& statement) {
      const FunctionDecl* callee = function_used_by(statement);
      return leads_there(statement, &function != &function_) ||
             (callee != nullptr && callee->getBody(callee) != nullptr && read(*callee));
    });
  }

 private:
  // Whether a writable object of this type could be the caller's, hold it or be a record inside it.
  bool overlaps(QualType type) const {
    if (type.isNull() || type.isConstQualified()) return false;
    const RecordDecl* record = record_of(type_);
    if (record == nullptr) return context_.hasSameUnqualifiedType(type, type_);
    const RecordDecl* other = record_of(type);
    return other != nullptr &&
           (contains(*other, *record) || contains(*record, *other) || has_container(other));
  }

  bool has_container(const RecordDecl* holder) const {
    if (holder == nullptr) return false;
    const std::vector<QualType> arguments = type_arguments(holder);
    return (!arguments.empty() && record_of(arguments.front()) == record_of(type_)) ||
           llvm::any_of(parts_of(*holder), [&](QualType part) { return has_container(record_of(part)); });
  }

  bool may_point_into(QualType target) const {
    if (target.isNull() || target.isConstQualified()) return false;
    return overlaps(target) || holds_scalar(type_, target, context_) || target->isVoidType() ||
           target->isCharType();
  }

  // What a callee is handed shows in its caller, so a callee's own variables and `this` do not count.
  bool leads_there(const Stmt& statement, bool in_callee) const {
    if (const auto* self = dyn_cast<CXXThisExpr>(&statement))
      return !in_callee && !isa<CXXConstructorDecl>(function_) && overlaps(self->getType()->getPointeeType());
    if (const auto* member = dyn_cast<MemberExpr>(&statement))
      return may_point_into(member->getMemberDecl()->getType()->getPointeeType());
    if (const auto* call = dyn_cast<CallExpr>(&statement)) {
      // The library's spans and smart pointers show their targets only in what they return.
      const auto* method = dyn_cast_or_null<CXXMethodDecl>(call->getDirectCallee());
      return is_callback(*call) || (method != nullptr && method->getParent()->isInStdNamespace() &&
                                    may_point_into(method->getReturnType()->getPointeeType()));
    }
    const auto* name = dyn_cast<DeclRefExpr>(&statement);
    const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    if (variable == nullptr) return false;
    const bool outside = !variable->hasLocalStorage() || (name->refersToEnclosingVariableOrCapture() &&
                                                          !function_.Encloses(variable->getDeclContext()));
    if (in_callee && !outside) return false;
    return may_point_into(variable->getType()->getPointeeType()) ||
           may_point_into(name->getType()->getPointeeType()) || (outside && overlaps(name->getType()));
  }

  const FunctionDecl& function_;
  QualType type_;
  const ASTContext& context_;
  llvm::DenseSet<const FunctionDecl*> seen_;
};

bool needs_copy(const Program& program, const FunctionDecl& function, unsigned index) {
  // A branch that this view does not compile may change the parameter.
  const FunctionDecl* definition = as_written(function).getDefinition();
  if (definition == nullptr || definition->getBody() == nullptr) return false;
  const StringRef body = program.text(definition->getBody()->getSourceRange());
  const bool has_unseen_code = body.contains("#if") || body.contains("# if") || body.contains("if constexpr");
  const StringRef name = plain_name(*definition->getParamDecl(index));
  if (name.empty()) return false;
  if (has_unseen_code || body.contains("const_cast") || body.contains("decltype(" + name.str() + ")"))
    return true;
  return llvm::any_of(instances_of(program, function), [&](const FunctionDecl* instance) {
    if (!instance->doesThisDeclarationHaveABody()) return false;
    const ParmVarDecl& parameter = *instance->getParamDecl(index);
    const auto names_it = [&](const Stmt& statement) { return variable_named_by(&statement) == &parameter; };
    // A reference to const still lets mutable members change, and is not sliced.
    const CXXRecordDecl* record = parameter.getType()->getAsCXXRecordDecl();
    if (record != nullptr && (record->hasMutableFields() || record->isPolymorphic())) return true;
    return changes(*instance, parameter) || (holds_statement(instance->getBody(), names_it) &&
                                             AliasFinder(*instance, parameter).read(*instance));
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
    // No call can mean both a unary and a binary overload.
    if (other->getMinRequiredArguments() > function.getNumParams() ||
        (function.getMinRequiredArguments() > other->getNumParams() && !other->isVariadic()))
      return false;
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

bool is_copyable(const CXXRecordDecl& record) {
  return (record.hasSimpleCopyConstructor() && !record.hasUserDeclaredMoveOperation()) ||
         llvm::any_of(record.ctors(), [](const CXXConstructorDecl* constructor) {
           unsigned qualifiers = 0;
           return constructor->isCopyConstructor(qualifiers) && (qualifiers & Qualifiers::Const) != 0 &&
                  constructor->getAccess() == AS_public && !constructor->isDeleted() &&
                  !constructor->isExplicit();
         });
}

std::string copy_obstacle(const Program& program, const FunctionDecl& function, unsigned index) {
  const FunctionDecl& definition = *as_written(function).getDefinition();
  const ParmVarDecl& parameter = *definition.getParamDecl(index);
  const auto* body = dyn_cast<CompoundStmt>(definition.getBody());
  if (body == nullptr || body->getLBracLoc().isMacroID() || !parameter.getLocation().isFileID() ||
      (definition.isConstexpr() && !program.context.getLangOpts().CPlusPlus14) ||
      mentions(
          program.text({parameter.getLocation(), body->getLBracLoc()}).drop_front(parameter.getName().size()),
          parameter.getNameAsString())) {
    return "it needs a local copy, and there is no place for one";
  }
  return "";
}

void add_copy(const Program& program, const FunctionDecl& definition, const ParmVarDecl& parameter,
              Repair& repair) {
  const std::string name = parameter.getNameAsString();
  std::string renamed = name + "_in";
  while (mentions(program.text(definition.getSourceRange()), renamed)) renamed += "_";
  repair.edits.insert(program.edit(parameter.getLocation(), name.size(), renamed));

  // The copy gets a line of its own if the body's first statement has one.
  const SourceLocation inside = cast<CompoundStmt>(definition.getBody())->getLBracLoc().getLocWithOffset(1);
  const StringRef body = program.text(definition.getBody()->getSourceRange()).drop_front();
  const std::size_t line_end = body.find_first_of("\r\n");
  const StringRef rest_of_line = body.take_front(line_end).trim();
  const std::string copy = fmt::format(
      "{} {} = {};", program.text(parameter.getTypeSourceInfo()->getTypeLoc().getSourceRange()).str(), name,
      renamed);
  if (line_end == StringRef::npos || (!rest_of_line.empty() && !rest_of_line.starts_with("//"))) {
    repair.edits.insert(program.edit(inside, 0, " " + copy));
    return;
  }
  const StringRef from_line_end = body.drop_front(line_end);
  const StringRef line_break = from_line_end.take_front(from_line_end.starts_with("\r\n") ? 2 : 1);
  const StringRef indent =
      from_line_end.ltrim("\r\n").take_while([](char c) { return c == ' ' || c == '\t'; });
  repair.edits.insert(program.edit(inside.getLocWithOffset(static_cast<int>(line_end)), 0,
                                   line_break.str() + (indent.empty() ? "  " : indent.str()) + copy));
}

void add_reference(const Program& program, const ParmVarDecl& parameter, Repair& repair) {
  const LangOptions& language = program.context.getLangOpts();
  const SourceRange type = parameter.getTypeSourceInfo()->getTypeLoc().getSourceRange();
  SourceLocation last = type.getEnd();
  const std::optional<Token> next = Lexer::findNextToken(last, program.manager, language);
  if (next && next->is(tok::raw_identifier) && next->getRawIdentifier() == "const")
    last = next->getLocation();
  if (!parameter.getType().isLocalConstQualified())
    repair.edits.insert(program.edit(type.getBegin(), 0, "const "));
  // Found in the text, because the last > of `A<B<C>>` is half a token.
  const bool angle = *program.manager.getCharacterData(last) == '>';
  repair.edits.insert(program.edit(
      angle ? last.getLocWithOffset(1) : Lexer::getLocForEndOfToken(last, 0, program.manager, language), 0,
      "&"));
}

// Tells overloads apart in every view. Integer types all read alike: size_t is another on each platform.
std::string portable_signature(const FunctionDecl& function) {
  static const llvm::Regex integer("^(unsigned|signed|long|short|int)$");
  std::string signature = function.getQualifiedNameAsString();
  for (const ParmVarDecl* parameter : function.parameters()) {
    signature += ",";
    const std::string type = type_name(parameter->getType().getCanonicalType(), function.getASTContext());
    for (const RawToken& token : raw_tokens(type)) {
      if ((token.is_word || token.is_literal) && !integer.match(token.text))
        signature += " " + token.text.str();
    }
  }
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  return signature + (method != nullptr && method->isConst() ? "; const" : "");
}

}  // namespace

std::string reference_obstacle(const Program& program, const FunctionDecl& function, unsigned index) {
  const FunctionDecl& written = as_written(function);
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  if (is_kernel(function)) return "a kernel would receive a host address";
  if (!program.context.getLangOpts().CPlusPlus || function.isExternC()) return "C has no references";
  if (method != nullptr && method->isVirtual()) return "overrides in other files would stop overriding";
  if (written.getNumParams() != function.getNumParams() ||
      llvm::any_of(written.parameters(),
                   [](const ParmVarDecl* parameter) { return parameter->isParameterPack(); })) {
    return "the function has a parameter pack";
  }
  const auto* record = dyn_cast_or_null<CXXRecordDecl>(record_of(function.getParamDecl(index)->getType()));
  if (record != nullptr && !is_copyable(*record))
    return "its type may not be copyable, so the function takes the object over";
  if (has_rival_overload(function, index)) return "it would clash with an overload or a specialization";
  for (const FunctionDecl* instance : instances_of(program, function)) {
    if (program.address_taken.contains(instance->getCanonicalDecl()) || becomes_function_pointer(*instance)) {
      return "the function's address is taken";
    }
    if (isa_and_nonnull<CoroutineBodyStmt>(instance->getBody()))
      return "a coroutine may outlive its argument";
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
  const FunctionDecl& written = as_written(function);
  // Other files may declare an ordinary function again, with no header in common.
  const Location first = program.locate(written.getCanonicalDecl()->getLocation());
  const bool shared = &written == &function && function.isExternallyVisible() && !function.isInlined();
  std::string key = shared ? fmt::format("{}/{}", portable_signature(function), index)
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
