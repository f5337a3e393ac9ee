#include "check/ast/program.hpp"

#include <clang/AST/RecursiveASTVisitor.h>
#include <llvm/Support/SaveAndRestore.h>

#include "check/ast/words.hpp"
#include "check/core/source_text.hpp"

namespace check {

using namespace clang;

namespace {

class Indexer : public RecursiveASTVisitor<Indexer> {
 public:
  explicit Indexer(Program& program) : program_(program) {}

  static bool shouldVisitTemplateInstantiations() { return true; }

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): this is how the visitor is extended
  bool TraverseDecl(Decl* declaration) {
    if (declaration == nullptr) return true;
    if (!isa<TranslationUnitDecl, ParmVarDecl>(declaration) && !program_.sources.is_users(*declaration))
      return true;
    const auto* function = dyn_cast<FunctionDecl>(declaration);
    const llvm::SaveAndRestore enter_function(function_, function != nullptr ? function : function_);
    const llvm::SaveAndRestore enter_template(in_template_, declaration->isTemplated());
    const llvm::SaveAndRestore enter_assertion(in_assertion_, isa<StaticAssertDecl>(declaration));
    return RecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool TraverseLambdaExpr(LambdaExpr* lambda) {
    for (Expr* capture : lambda->capture_inits()) TraverseStmt(capture);
    if (FunctionTemplateDecl* generic = lambda->getDependentCallOperator()) return TraverseDecl(generic);
    return TraverseDecl(lambda->getCallOperator());
  }

  bool VisitFunctionDecl(FunctionDecl* function) {
    const bool defines = function->doesThisDeclarationHaveABody() && function->getBody() != nullptr;
    if (defines && !function->isTemplateInstantiation() && is_kernel(*function))
      program_.written_kernels.push_back(function);
    if (defines && in_template_ && function->getParentFunctionOrMethod() == nullptr &&
        function->getTemplateInstantiationPattern() == nullptr)
      program_.written_templates.push_back(function);
    // A specialization that lost in overload resolution, or is named only in decltype, is never emitted.
    const bool only_considered = function->getPrimaryTemplate() != nullptr && !function->isUsed() &&
                                 function->getTemplateSpecializationKind() == TSK_ImplicitInstantiation;
    if (!in_template_ && !only_considered && !function->isImplicit()) program_.functions.push_back(function);
    own_parameters_.insert(function->param_begin(), function->param_end());
    return true;
  }

  bool VisitFunctionProtoTypeLoc(FunctionProtoTypeLoc signature) {
    const bool of_a_function =
        signature.getNumParams() == 0 || own_parameters_.contains(signature.getParam(0));
    // R(Args...) takes apart a signature that is written somewhere else.
    const bool deduced = llvm::any_of(signature.getTypePtr()->getParamTypes(), [](QualType type) {
      const auto* argument = type->getAs<SubstTemplateTypeParmType>();
      return argument != nullptr && argument->getPackIndex();
    });
    const bool unused =
        function_ != nullptr && function_->getPrimaryTemplate() != nullptr && !function_->isUsed();
    if (!in_template_ && !of_a_function && !deduced && !unused)
      program_.signatures.push_back({signature, function_});
    return true;
  }

  bool VisitRecordDecl(RecordDecl* record) {
    if (!in_template_ && record->isCompleteDefinition() && !record->isInvalidDecl())
      program_.records.push_back(record);
    return true;
  }

  bool VisitNamedDecl(NamedDecl* named) {
    const auto* function = dyn_cast<FunctionDecl>(named);
    const auto* variable = dyn_cast<VarDecl>(named);
    if (isa<TypedefNameDecl, TagDecl, EnumConstantDecl, UsingDecl, NamespaceAliasDecl>(named) ||
        (function != nullptr && function->isConstexpr()) ||
        (variable != nullptr && !isa<ParmVarDecl>(variable) && variable->getType().isConstQualified())) {
      const auto* owner = dyn_cast<RecordDecl>(named->getDeclContext()->getRedeclContext());
      Program::Names& names = owner != nullptr ? program_.members[plain_name(*owner)] : program_.names;
      // An instantiation repeats its template's names, at the same places.
      if (named->getIdentifier() != nullptr && named_places_.insert(named->getLocation()).second)
        names[named->getName()].push_back(named);
    }
    return true;
  }

  bool VisitValueDecl(ValueDecl* value) {
    if (!in_template_ && isa<VarDecl, FieldDecl>(value)) program_.variables.push_back(value);
    return true;
  }

  bool VisitTypedefNameDecl(TypedefNameDecl* alias) {
    if (!in_template_) program_.aliases.push_back(alias);
    return true;
  }

  bool VisitExpr(Expr* expression) {
    if (in_template_) return true;
    if (const auto* cast = dyn_cast<ExplicitCastExpr>(expression))
      program_.casts.push_back({cast, function_});
    // An assertion about an alignment speaks for itself, once the code is edited.
    const auto* measure = dyn_cast<UnaryExprOrTypeTraitExpr>(expression);
    if (isa<OffsetOfExpr>(expression) ||
        (measure != nullptr && (measure->getKind() == UETT_SizeOf || !in_assertion_)))
      program_.measures.push_back(expression);
    if (const auto* call = dyn_cast<CallExpr>(expression)) {
      program_.calls.push_back({call, function_});
      callees_.insert(call->getCallee()->IgnoreParenImpCasts());
    }
    if (const FunctionDecl* used = function_used_by(*expression)) {
      program_.first_uses.try_emplace(used->getCanonicalDecl(), program_.uses.size());
      program_.uses.push_back({used, function_, expression->getExprLoc()});
      if (isa<DeclRefExpr>(expression) && !callees_.contains(expression)) {
        program_.address_taken.insert(used->getCanonicalDecl());
      }
    }
    return true;
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

 private:
  Program& program_;
  const FunctionDecl* function_ = nullptr;
  bool in_template_ = false;
  bool in_assertion_ = false;
  llvm::DenseSet<const ParmVarDecl*> own_parameters_;
  llvm::DenseSet<const Expr*> callees_;
  llvm::DenseSet<SourceLocation> named_places_;
};

// Tells whether code that this view cannot see may call a function: a library's kernel, or another file.
class OutsideCallers {
 public:
  explicit OutsideCallers(const Program& program) : program_(program) {
    for (const auto& call : program.calls) {
      const FunctionDecl* callee = call.node->getDirectCallee();
      if (callee == nullptr || program.sources.is_users(*callee)) continue;
      for (const Expr* value : call.node->arguments())
        given_to_libraries_.insert(record_of(value->getType()));
    }
  }

  bool may_call(const FunctionDecl& function) {
    if (!is_marked(function, "device")) return false;
    if (program_.address_taken.contains(function.getCanonicalDecl())) return true;
    const auto* method = dyn_cast<CXXMethodDecl>(&function);
    if (method != nullptr && method->getParent()->isReferenced() && method->isVirtual()) return true;
    if (program_.first_use(function) != nullptr) return false;
    if (function.getOverloadedOperator() == OO_Call && method != nullptr)
      return given_to_libraries_.contains(method->getParent());
    if (function.isInlined() || !function.isExternallyVisible() || function.isTemplateInstantiation())
      return false;
    // A second mention is probably a call in a branch for a newer target.
    return program_.request.unit.relocatable || program_.written_kernels.empty() ||
           mentions_in_its_file(function) == 1;
  }

 private:
  int mentions_in_its_file(const FunctionDecl& function) {
    const FileID file = program_.manager.getFileID(program_.manager.getExpansionLoc(function.getLocation()));
    const auto [counts, is_new] = mentions_.try_emplace(file);
    if (is_new) {
      for (const RawToken& token : raw_tokens(program_.manager.getBufferData(file)))
        ++counts->second[token.text];
    }
    return counts->second.lookup(plain_name(function));
  }

  const Program& program_;
  llvm::DenseSet<const RecordDecl*> given_to_libraries_;
  std::map<FileID, llvm::StringMap<int>> mentions_;
};

void find_device_code(Program& program) {
  OutsideCallers outside(program);
  for (const FunctionDecl* function : program.functions) {
    if (!function->doesThisDeclarationHaveABody()) continue;
    if (is_kernel(*function) || outside.may_call(*function)) program.device_entries.insert(function);
  }
  for (const Program::Use& use : program.uses) {
    const FunctionDecl* definition = use.callee->getDefinition();
    if (definition != nullptr && is_kernel(*definition)) program.device_entries.insert(definition);
  }
  program.device_functions = program.device_entries;
  for (std::size_t i = 0; i < program.device_functions.size(); ++i) {
    for_each_compiled_statement(*program.device_functions[i], [&](const Stmt& statement) {
      const FunctionDecl* callee = function_used_by(statement);
      if (callee != nullptr && callee->getBody(callee) != nullptr) program.device_functions.insert(callee);
    });
  }
}

}  // namespace

Program::Program(ASTContext& tree, const Sources& files, const Conditionals& groups, const ViewRequest& view)
    : context(tree), sources(files), conditionals(groups), request(view) {
  Indexer(*this).TraverseDecl(context.getTranslationUnitDecl());
  if (request.view.pass == Pass::device) find_device_code(*this);
}

llvm::SetVector<const FunctionDecl*> functions_leading_to_gpu(const Program& program) {
  llvm::SetVector<const FunctionDecl*> leading;
  for (const auto& [call, function] : program.calls) {
    if (function != nullptr && (is_launch(*call) || works_on_gpu_memory(callee_name(*call))))
      leading.insert(function);
  }
  if (leading.empty()) return leading;
  llvm::DenseMap<const FunctionDecl*, std::vector<const FunctionDecl*>> callers;
  for (const Program::Use& use : program.uses) {
    if (use.caller != nullptr) callers[use.callee->getCanonicalDecl()].push_back(use.caller);
  }
  for (std::size_t i = 0; i < leading.size(); ++i) {
    const auto& its_callers = callers[leading[i]->getCanonicalDecl()];
    leading.insert(its_callers.begin(), its_callers.end());
  }
  return leading;
}

std::string Program::place_name(SourceLocation place) const { return line_of(locate(place)); }

const Program::Use* Program::first_use(const FunctionDecl& function) const {
  const auto found = first_uses.find(function.getCanonicalDecl());
  return found == first_uses.end() ? nullptr : &uses[found->second];
}

std::vector<Remark> Program::instantiation_chain(const FunctionDecl& function) const {
  std::vector<Remark> chain;
  llvm::SmallPtrSet<const FunctionDecl*, 8> seen;
  for (const FunctionDecl* link = &function; link != nullptr && seen.insert(link).second;) {
    if (!link->isTemplateInstantiation()) break;
    const Use* use = first_use(*link);
    SourceLocation place = use != nullptr ? use->place : link->getPointOfInstantiation();
    const auto* owner = dyn_cast<ClassTemplateSpecializationDecl>(link->getDeclContext());
    if (place.isInvalid() && owner != nullptr) place = owner->getPointOfInstantiation();
    if (place.isValid())
      chain.push_back({locate(place), "'" + function_name(*link) + "' is instantiated here"});
    link = use != nullptr ? use->caller : nullptr;
  }
  return chain;
}

std::string Program::key_of(const RecordDecl& record) const {
  std::string& key = keys_[&record];
  if (!key.empty()) return key;
  // The two branches of an #ifdef may each define the record, so its line is no part of its name.
  const bool named = record.getIdentifier() != nullptr || record.getTypedefNameForAnonDecl() != nullptr;
  const Location where = locate(record.getLocation());
  key = record_name(record) + "@" + where.file;
  if (!named || record.getParentFunctionOrMethod() != nullptr)
    key += fmt::format(":{}:{}", where.line, where.column);
  return key;
}

}  // namespace check
