#include "check/ast/syntax.hpp"

namespace check {

using namespace clang;

namespace {

PrintingPolicy naming_policy(const ASTContext& context) {
  PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressTagKeyword = true;
  policy.SuppressUnwrittenScope = true;
  policy.MSVCFormatting = false;
  return policy;
}

std::string full_name(const NamedDecl& declaration) {
  std::string name;
  llvm::raw_string_ostream out(name);
  declaration.getNameForDiagnostic(out, naming_policy(declaration.getASTContext()), true);
  return name;
}

void visit_compiled(const Stmt* statement, const ASTContext& context, StatementVisitor visit) {
  if (statement == nullptr || isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(statement)) return;
  bool holds = false;
  const auto is_constant = [&](const Expr* condition) {
    return condition != nullptr && !condition->isValueDependent() &&
           condition->EvaluateAsBooleanCondition(holds, context);
  };
  if (const auto* branch = dyn_cast<IfStmt>(statement); branch != nullptr && is_constant(branch->getCond()))
    return visit_compiled(holds ? branch->getThen() : branch->getElse(), context, visit);
  if (const auto* choice = dyn_cast<ConditionalOperator>(statement);
      choice != nullptr && is_constant(choice->getCond()))
    return visit_compiled(holds ? choice->getTrueExpr() : choice->getFalseExpr(), context, visit);
  visit(*statement);
  for (const Stmt* child : statement->children()) visit_compiled(child, context, visit);
}

}  // namespace

bool is_marked(const Decl& declaration, StringRef space) {
  return llvm::any_of(declaration.getMostRecentDecl()->specific_attrs<AnnotateAttr>(),
                      [&](const AnnotateAttr* mark) {
                        StringRef text = mark->getAnnotation();
                        return text.consume_front("cuda:") && text == space;
                      });
}

bool is_kernel(const FunctionDecl& function) {
  // An explicit specialization need not repeat the word.
  const FunctionTemplateDecl* family = function.getPrimaryTemplate();
  return is_marked(function, "global") ||
         (family != nullptr && is_marked(*family->getTemplatedDecl(), "global"));
}

bool is_device_only(const FunctionDecl& function) {
  if (is_marked(function, "device") && !is_marked(function, "host")) return true;
  const auto* outer = dyn_cast_or_null<FunctionDecl>(function.getParentFunctionOrMethod());
  return outer != nullptr && (is_kernel(*outer) || is_device_only(*outer));
}

bool has_device_call_operator(const RecordDecl& record) {
  return llvm::any_of(record.decls(), [](const Decl* member) {
    const FunctionDecl* function = member->getAsFunction();
    return function != nullptr && function->getOverloadedOperator() == OO_Call &&
           is_marked(*function, "device");
  });
}

bool is_launch(const CallExpr& call) {
  if (isa<CUDAKernelCallExpr>(call)) return true;
  const StringRef name = callee_name(call);
  if (name == "cudaLaunchKernelEx") return call.getNumArgs() >= 2;
  return (name == "cudaLaunchKernel" || name == "cudaLaunchCooperativeKernel") && call.getNumArgs() >= 4;
}

bool works_on_gpu_memory(StringRef name) {
  if (!name.starts_with("cu")) return false;
  return (name.starts_with("cudaMalloc") && !name.contains("Array")) ||
         name.starts_with("cudaLaunchKernel") || name == "cudaLaunchCooperativeKernel" ||
         name.starts_with("cufftExec") || name == "cublasLtMatmul" ||
         name.starts_with("cublasSetWorkspace") || (name.starts_with("cublas") && name.contains("Ex"));
}

const RecordDecl* record_of(QualType type) {
  if (type.isNull() || type->isDependentType()) return nullptr;
  const RecordDecl* record = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  if (record != nullptr) record = record->getDefinition();
  return record != nullptr && !record->isInvalidDecl() && record->isCompleteDefinition() ? record : nullptr;
}

std::vector<QualType> parts_of(const RecordDecl& record) {
  std::vector<QualType> parts;
  if (const auto* with_bases = dyn_cast<CXXRecordDecl>(&record)) {
    for (const CXXBaseSpecifier& base : with_bases->bases()) parts.push_back(base.getType());
  }
  for (const FieldDecl* field : record.fields()) parts.push_back(field->getType());
  return parts;
}

bool contains(const RecordDecl& outer, const RecordDecl& inner) {
  return &outer == &inner || llvm::any_of(parts_of(outer), [&](QualType part) {
    const RecordDecl* record = record_of(part);
    return record != nullptr && contains(*record, inner);
  });
}

std::uint64_t size_in_bytes(const RecordDecl& record) {
  return static_cast<std::uint64_t>(
      record.getASTContext().getASTRecordLayout(&record).getSize().getQuantity());
}

std::uint64_t alignment_in_bytes(const RecordDecl& record) {
  return record.getASTContext().getASTRecordLayout(&record).getAlignment().getAsAlign().value();
}

const RecordDecl& as_written(const RecordDecl& record) {
  const auto* instance = dyn_cast<CXXRecordDecl>(&record);
  const RecordDecl* pattern = instance != nullptr ? instance->getTemplateInstantiationPattern() : nullptr;
  return *(pattern != nullptr ? pattern : &record);
}

const FunctionDecl& as_written(const FunctionDecl& function) {
  const bool has_own_text = function.getTemplateSpecializationKind() == TSK_ExplicitSpecialization;
  const FunctionDecl* pattern = has_own_text ? nullptr : function.getTemplateInstantiationPattern(false);
  return *(pattern != nullptr ? pattern : &function);
}

std::vector<QualType> type_arguments(const RecordDecl* record) {
  std::vector<QualType> types;
  if (const auto* instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(record)) {
    for (const TemplateArgument& argument : instance->getTemplateArgs().asArray())
      types.push_back(argument.getKind() == TemplateArgument::Type ? argument.getAsType() : QualType());
  }
  return types;
}

std::string type_name(QualType type, const ASTContext& context) {
  const auto* closure = type->getAsCXXRecordDecl();
  if (closure != nullptr && closure->isLambda()) return "lambda";
  return type.getUnqualifiedType().getAsString(naming_policy(context));
}

std::string record_name(const RecordDecl& record) {
  const TypedefNameDecl* alias = record.getTypedefNameForAnonDecl();
  return alias != nullptr ? full_name(*alias) : full_name(record);
}

std::string function_name(const FunctionDecl& function) {
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  if (method != nullptr && method->getParent()->isLambda()) return "lambda";
  std::string name = full_name(function);
  constexpr std::size_t longest = 80;
  return name.size() > longest && name.find('<') != std::string::npos
             ? name.substr(0, name.find('<')) + "<...>"
             : name;
}

StringRef plain_name(const NamedDecl& declaration) {
  return declaration.getIdentifier() != nullptr ? declaration.getName() : StringRef();
}

bool is_in_namespace(const Decl& declaration, StringRef name) {
  for (const DeclContext* scope = declaration.getDeclContext(); scope != nullptr;
       scope = scope->getParent()) {
    const auto* space = dyn_cast<NamespaceDecl>(scope);
    if (space != nullptr && plain_name(*space) == name) return true;
  }
  return false;
}

const FunctionDecl* function_used_by(const Stmt& statement) {
  if (const auto* name = dyn_cast<DeclRefExpr>(&statement)) return dyn_cast<FunctionDecl>(name->getDecl());
  if (const auto* member = dyn_cast<MemberExpr>(&statement))
    return dyn_cast<FunctionDecl>(member->getMemberDecl());
  if (const auto* construction = dyn_cast<CXXConstructExpr>(&statement))
    return construction->getConstructor();
  return nullptr;
}

StringRef callee_name(const CallExpr& call) {
  return call.getDirectCallee() != nullptr ? plain_name(*call.getDirectCallee()) : "";
}

const VarDecl* variable_named_by(const Stmt* statement) {
  const auto* name = dyn_cast_or_null<DeclRefExpr>(statement);
  return name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
}

const FieldDecl* field_named_by(const Stmt* statement) {
  const auto* member = dyn_cast_or_null<MemberExpr>(statement);
  return member != nullptr ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr;
}

const Expr* operand_of(UnaryOperatorKind kind, const Stmt* statement) {
  const auto* operation = dyn_cast_or_null<UnaryOperator>(statement);
  return operation != nullptr && operation->getOpcode() == kind ? operation->getSubExpr() : nullptr;
}

bool reinterprets_memory(const CastExpr& cast) {
  return llvm::is_contained({CK_BitCast, CK_LValueBitCast, CK_IntegralToPointer}, cast.getCastKind());
}

std::string assembly_text(const GCCAsmStmt& assembly) {
#if LLVM_VERSION_MAJOR >= 21
  return assembly.getAsmString();
#else
  return assembly.getAsmString()->getString().str();
#endif
}

std::vector<const Expr*> constant_template_arguments(const DeclRefExpr& name) {
  std::vector<const Expr*> found;
  std::vector<TemplateArgument> pending;
  for (const TemplateArgumentLoc& written : name.template_arguments())
    pending.push_back(written.getArgument());
#if LLVM_VERSION_MAJOR >= 22
  const Type* scope = name.getQualifier().getKind() == NestedNameSpecifier::Kind::Type
                          ? name.getQualifier().getAsType()
                          : nullptr;
#else
  const Type* scope = name.hasQualifier() ? name.getQualifier()->getAsType() : nullptr;
#endif
  if (scope != nullptr) pending.emplace_back(QualType(scope, 0));
  while (!pending.empty()) {
    const TemplateArgument argument = pending.back();
    pending.pop_back();
    if (argument.getKind() == TemplateArgument::Expression) found.push_back(argument.getAsExpr());
    if (argument.getKind() != TemplateArgument::Type) continue;
    if (const auto* instance = argument.getAsType()->getAs<TemplateSpecializationType>())
      llvm::append_range(pending, instance->template_arguments());
  }
  return found;
}

bool takes_remainder(const Stmt& statement) {
  const auto* operation = dyn_cast<BinaryOperator>(&statement);
  return operation != nullptr && (operation->getOpcode() == BO_Rem || operation->getOpcode() == BO_And);
}

bool holds_statement(const Stmt* root, llvm::function_ref<bool(const Stmt&)> is_sought) {
  if (root == nullptr) return false;
  if (is_sought(*root)) return true;
  // Planning spends much of its time here, and a quick build does not inline any_of.
  for (const Stmt* child : root->children()) {
    if (holds_statement(child, is_sought)) return true;
  }
  return false;
}

void for_each_statement(const Stmt* root, StatementVisitor visit) {
  if (root == nullptr) return;
  visit(*root);
  for (const Stmt* child : root->children()) for_each_statement(child, visit);
}

void for_each_compiled_statement(const FunctionDecl& function, StatementVisitor visit) {
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
    for (const CXXCtorInitializer* initializer : constructor->inits()) {
      visit_compiled(initializer->getInit(), function.getASTContext(), visit);
    }
  }
  visit_compiled(function.getBody(), function.getASTContext(), visit);
}

}  // namespace check
