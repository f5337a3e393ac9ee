#include "check/fixes/parameter_copy.hpp"
#include "check/fixes/places.hpp"
#include "check/fixes/plan.hpp"
#include "check/flow/symbols.hpp"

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

void add_reference(const Program& program, const ParmVarDecl& parameter, Plan& plan) {
  const LangOptions& language = program.context.getLangOpts();
  const SourceRange type = parameter.getTypeSourceInfo()->getTypeLoc().getSourceRange();
  SourceLocation last = type.getEnd();
  const std::optional<Token> next = Lexer::findNextToken(last, program.manager, language);
  if (next && next->is(tok::raw_identifier) && next->getRawIdentifier() == "const")
    last = next->getLocation();
  if (!parameter.getType().isLocalConstQualified())
    plan.edits.insert(inserting(program, type.getBegin(), "const "));
  // Found in the text, because the last > of `A<B<C>>` is half a token.
  const bool angle = *program.manager.getCharacterData(last) == '>';
  plan.edits.insert(inserting(
      program,
      angle ? last.getLocWithOffset(1) : Lexer::getLocForEndOfToken(last, 0, program.manager, language),
      "&"));
}

// Why an instance of the function must keep its signature; empty if it need not.
std::string signature_obstacle(const Program& program, const FunctionDecl& function, unsigned index) {
  const FunctionDecl& written = as_written(function);
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  if (is_kernel(function)) return "a kernel would receive a host address";
  if (!program.context.getLangOpts().CPlusPlus || function.isExternC()) return "C has no references";
  if (method != nullptr && method->isVirtual()) return "overrides in other files would stop overriding";
  if (written.getNumParams() != function.getNumParams() ||
      llvm::any_of(written.parameters(), std::mem_fn(&ParmVarDecl::isParameterPack)))
    return "the function has a parameter pack";
  if (function.isVariadic()) return "va_start cannot take a reference";
  const QualType type = function.getParamDecl(index)->getType();
  const auto* record = dyn_cast_or_null<CXXRecordDecl>(record_of(type));
  if (record != nullptr && !is_copyable(*record))
    return "its type may not be copyable, so the function takes the object over";
  if (has_rival_overload(function, index)) return "it would clash with an overload or a specialization";
  if (program.address_taken.contains(function.getCanonicalDecl()) || becomes_function_pointer(function))
    return "the function's address is taken";
  if (isa_and_nonnull<CoroutineBodyStmt>(function.getBody())) return "a coroutine may outlive its argument";
  if (type->isPointerType() || type->isReferenceType())
    return "the template also takes pointers, arrays or references";
  for (const FunctionDecl* declaration : written.redecls()) {
    const ParmVarDecl& parameter = *declaration->getParamDecl(index);
    if (!program.sources.is_users(*declaration)) return "a library declares the function too";
    if (parameter.getTypeSourceInfo() == nullptr || declaration->getFunctionTypeLoc().isNull())
      return "the function is declared through a typedef";
    if (!is_written_out(parameter.getTypeSourceInfo()->getTypeLoc().getSourceRange()))
      return "the parameter comes from a macro";
    if (parameter.hasAttr<AlignedAttr>() || parameter.getType().isVolatileQualified())
      return "the parameter is itself aligned or volatile";
  }
  return "";
}

// A call in unseen code compiles as before. A declaration there would name another function.
Condition no_unseen_declaration(const Program& program, const FunctionDecl& written, unsigned index) {
  const bool is_ordinary = written.getIdentifier() != nullptr;
  const std::string word = is_ordinary                        ? plain_name(written).str()
                           : isa<CXXConstructorDecl>(written) ? written.getNameAsString()
                                                              : "operator";
  std::set<std::string> type_words;
  const SourceRange type = written.getParamDecl(index)->getTypeSourceInfo()->getTypeLoc().getSourceRange();
  for (const RawToken& token : raw_tokens(program.text(type))) {
    if (token.is_word) type_words.insert(token.text.str());
  }
  const auto is_harmless = [=](const Name& /*name*/, const Mention& mention) {
    std::ptrdiff_t open = word == "operator" ? 2 : 1;
    while (word == "operator" && open < 4 && mention.at(open) != "(") ++open;
    if (mention.at(open) != "(") return !is_ordinary || llvm::is_contained({".", "->"}, mention.at(-1));
    for (std::ptrdiff_t at = open, end = mention.closing(open); at < end; ++at) {
      if (type_words.contains(mention.at(at).str()) &&
          !llvm::is_contained({"(", "{", "::", "&", "*"}, mention.at(at + 1)))
        return false;
    }
    return true;
  };
  const bool is_linked = written.isExternallyVisible() && !written.isInlined() && !written.isTemplated();
  return [=, subject = region_of(program, written.getCanonicalDecl()->getSourceRange())](
             const ProjectFacts& facts) {
    std::set<std::string> linked_by;
    if (is_linked && !facts.pointers.has_main()) linked_by = {word};
    return facts.unseen.obstacle({subject, linked_by, {{word}}, is_harmless});
  };
}

}  // namespace

void plan_reference(const Program& program, const FunctionDecl& function, unsigned index, Plan& plan) {
  const FunctionDecl& written = as_written(function);
  plan.if_never_found = "its definition is in none of the files checked";
  plan.is_found |= written.isDefined();
  for (const FunctionDecl* instance : instances_of(program, function)) {
    plan.refuse(signature_obstacle(program, *instance, index));
    if (!plan.obstacle.empty()) return;
    keep_copy_where_needed(program, *instance, index, plan);
  }
  for (const FunctionDecl* declaration : written.redecls())
    add_reference(program, *declaration->getParamDecl(index), plan);
  const auto* method = dyn_cast<CXXMethodDecl>(&written);
  if (method == nullptr || !method->getParent()->isLambda())
    plan.conditions.push_back(no_unseen_declaration(program, written, index));
}

void plan_fix(const Program& program, const ByReference& fix, FixPlan& plan) {
  plan.reaches_every_file = true;
  plan.if_never_found = "its definition is in none of the files checked";
  std::set<const FunctionDecl*> planned;
  for (const FunctionDecl* function : program.functions) {
    const FunctionDecl& written = as_written(*function);
    if (fix.parameter < function->getNumParams() && written.getNameAsString() == fix.name &&
        planned.insert(written.getCanonicalDecl()).second && symbol_of(program, written) == fix.symbol)
      plan_reference(program, *function, fix.parameter, plan);
  }
}

}  // namespace check
