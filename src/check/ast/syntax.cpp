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

// The branch that a constant condition leaves, or else `statement` itself.
const Stmt* live_part(const Stmt* statement, const ASTContext& context) {
  const auto choose = [&](const Expr* condition, const Stmt* yes, const Stmt* no) {
    bool value = false;
    if (condition == nullptr || condition->isValueDependent() ||
        !condition->EvaluateAsBooleanCondition(value, context)) {
      return statement;
    }
    return value ? yes : no;
  };
  if (const auto* branch = dyn_cast<IfStmt>(statement)) {
    return choose(branch->getCond(), branch->getThen(), branch->getElse());
  }
  if (const auto* choice = dyn_cast<ConditionalOperator>(statement)) {
    return choose(choice->getCond(), choice->getTrueExpr(), choice->getFalseExpr());
  }
  return statement;
}

void visit_compiled(const Stmt* statement, const ASTContext& context, StatementVisitor visit) {
  if (statement == nullptr || isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(statement)) return;
  const Stmt* live = live_part(statement, context);
  if (live != statement) return visit_compiled(live, context, visit);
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

std::string type_name(QualType type, const ASTContext& context) {
  const auto* closure = type->getAsCXXRecordDecl();
  if (closure != nullptr && closure->isLambda()) return "lambda";
  return type.getUnqualifiedType().getAsString(naming_policy(context));
}

std::string record_name(const RecordDecl& record) {
  const NamedDecl* named = &record;
  if (record.getTypedefNameForAnonDecl() != nullptr) named = record.getTypedefNameForAnonDecl();
  std::string name;
  llvm::raw_string_ostream out(name);
  named->getNameForDiagnostic(out, naming_policy(record.getASTContext()), true);
  return name;
}

std::string function_name(const FunctionDecl& function) {
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  if (method != nullptr && method->getParent()->isLambda()) return "lambda";
  std::string name;
  llvm::raw_string_ostream out(name);
  function.getNameForDiagnostic(out, naming_policy(function.getASTContext()), true);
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
