#include "check/flow/symbols.hpp"

#include "check/ast/words.hpp"

namespace check {

using namespace clang;

namespace {

std::string without_integer_words(const std::string& name) {
  std::string words;
  for (const RawToken& token : raw_tokens(name)) {
    const bool is_integer = llvm::is_contained({"unsigned", "signed", "long", "short", "int"}, token.text);
    if ((token.is_word || token.is_literal) && !is_integer)
      words += " " + (token.text == "_iobuf" ? "_IO_FILE" : token.text).str();
  }
  return words;
}

// What tells two things of one name apart where the linker does not join them.
std::string unless_shared(const Program& program, const NamedDecl& declaration) {
  if (declaration.isExternallyVisible() && declaration.getParentFunctionOrMethod() == nullptr) return "";
  const Region region = region_of(program, declaration.getCanonicalDecl()->getLocation());
  return fmt::format(" @{}:{}", region.file, region.begin);
}

void find_records(const Program& program, QualType type, Reach reach,
                  llvm::SetVector<const RecordDecl*>& seen) {
  if (type.isNull() || type->isDependentType()) return;
  const auto follow = [&](QualType inner) { find_records(program, inner, reach, seen); };
  const Type* element = type->getBaseElementTypeUnsafe();
  if (const auto* signature = element->getAs<FunctionProtoType>();
      signature != nullptr && reach == Reach::any) {
    follow(signature->getReturnType());
    llvm::for_each(signature->getParamTypes(), follow);
  }
  if (reach == Reach::any) follow(element->getPointeeType());
  const RecordDecl* record = element->getAsRecordDecl();
  if (record == nullptr) return;
  if (record->getDefinition() != nullptr) record = record->getDefinition();
  if (!seen.insert(record)) return;
  if (const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
      instance && reach == Reach::any) {
    for (const TemplateArgument& argument : instance->getTemplateArgs().asArray()) {
      for (const TemplateArgument& each :
           argument.getKind() == TemplateArgument::Pack ? argument.pack_elements() : ArrayRef(argument)) {
        if (each.getKind() == TemplateArgument::Type) follow(each.getAsType());
      }
    }
  }
  // A library's class can only reach the user's types through its arguments.
  const bool has_own_parts = reach == Reach::by_value || program.sources.is_in_project(record->getLocation());
  if (has_own_parts && record->isCompleteDefinition()) llvm::for_each(parts_of(*record), follow);
}

}  // namespace

Region region_of(const Program& program, SourceRange range) {
  const CharSourceRange written = program.manager.getExpansionRange(range);
  if (written.isInvalid()) return {"?", 0, 0};
  return {program.locate(written.getBegin()).file, program.manager.getFileOffset(written.getBegin()),
          program.manager.getFileOffset(written.getEnd())};
}

Name name_in_scope(const Program& program, const NamedDecl& declaration) {
  const auto* function = dyn_cast_or_null<FunctionDecl>(declaration.getParentFunctionOrMethod());
  return {plain_name(declaration).str(),
          function != nullptr ? region_of(program, as_written(*function).getSourceRange()) : Region()};
}

std::string symbol_of(const Program& program, const FunctionDecl& function) {
  if (function.isMain() || function.isExternC()) return function.getNameAsString();
  std::string name;
  llvm::raw_string_ostream out(name);
  function.getNameForDiagnostic(out, program.context.getPrintingPolicy(), true);
  std::erase(name, ' ');
  for (const ParmVarDecl* parameter : function.parameters())
    name += "," + without_integer_words(type_name(parameter->getType().getCanonicalType(), program.context));
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  return name + (method != nullptr && method->isConst() ? "; const" : "") + unless_shared(program, function);
}

std::string symbol_of(const Program& program, const VarDecl& variable) {
  if (!variable.isLocalVarDeclOrParm() || variable.hasExternalStorage())
    return variable.getQualifiedNameAsString() + unless_shared(program, variable);
  // The instances of a template share their places.
  const auto* function = dyn_cast_or_null<FunctionDecl>(variable.getParentFunctionOrMethod());
  return fmt::format("{} {} {}", function != nullptr ? symbol_of(program, *function) : "",
                     variable.getNameAsString(), region_of(program, variable.getLocation()).begin);
}

const Expr* wrapped_in(const Expr& expression) {
  if (const auto* inner = dyn_cast<ParenExpr>(&expression)) return inner->getSubExpr();
  if (const auto* inner = dyn_cast<FullExpr>(&expression)) return inner->getSubExpr();
  if (const auto* inner = dyn_cast<CXXBindTemporaryExpr>(&expression)) return inner->getSubExpr();
  if (const auto* inner = dyn_cast<CXXDefaultArgExpr>(&expression)) return inner->getExpr();
  if (const auto* inner = dyn_cast<CXXDefaultInitExpr>(&expression)) return inner->getExpr();
  if (const auto* inner = dyn_cast<OpaqueValueExpr>(&expression)) return inner->getSourceExpr();
  if (const auto* inner = dyn_cast<SubstNonTypeTemplateParmExpr>(&expression)) return inner->getReplacement();
  const auto* list = dyn_cast<InitListExpr>(&expression);
  return list != nullptr && list->isSemanticForm() && list->isTransparent() ? list->getInit(0) : nullptr;
}

std::string family_of(const RecordDecl& record) {
  const std::string name = record_name(record);
  return isa<ClassTemplateSpecializationDecl>(record) ? record.getQualifiedNameAsString() : name;
}

llvm::SetVector<const RecordDecl*> users_records_in(const Program& program, QualType type, Reach reach) {
  llvm::SetVector<const RecordDecl*> records;
  find_records(program, type, reach, records);
  records.remove_if([&](const RecordDecl* record) { return !program.sources.is_users(*record); });
  return records;
}

ObjectType describe_type(const Program& program, QualType type) {
  type = program.context.getBaseElementType(type.getCanonicalType());
  const RecordDecl* record = type->getAsRecordDecl();
  ObjectType described{record != nullptr ? record_name(*record) : type_name(type, program.context),
                       record != nullptr};
  for (const RecordDecl* held : users_records_in(program, type, Reach::by_value))
    described.holds.insert(family_of(*held));
  for (const RecordDecl* reached : users_records_in(program, type, Reach::any))
    described.reaches.insert(family_of(*reached));
  return described;
}

}  // namespace check
