#include "check/ast/mentions.hpp"

#include "check/ast/words.hpp"

namespace check {

using namespace clang;

void Mentions::add(const Mentions& other) {
  gpu |= other.gpu;
  aligned |= other.aligned;
  thrust |= other.thrust;
  record |= other.record;
  assertion |= other.assertion;
  measure |= other.measure;
}

MentionFinder::MentionFinder(const Program& program, const Outline& outline)
    : program_(program), outline_(outline) {
  std::set<Msvc> compilers = program.request.settings.compilers;
  if (program.request.unit.msvc) compilers.insert(*program.request.unit.msvc);
  library_limit_ = Msvc().parameter_limit();
  for (const Msvc& compiler : compilers)
    library_limit_ = std::min(library_limit_, compiler.parameter_limit());
  const bool warns_of_old_msvc = compilers.empty() && !needs_current_msvc(program.request.unit);
  users_limit_ = warns_of_old_msvc ? Msvc{Msvc::vs2015, true}.parameter_limit() : library_limit_;

  for (const OutlineItem& item : outline.items()) {
    if (const auto* named = dyn_cast<NamedDecl>(item.declaration))
      named_[plain_name(*named)].push_back(named);
  }
  for (const FunctionDecl* function : functions_leading_to_gpu(program))
    leading_to_gpu_.insert(as_written(*function).getCanonicalDecl());
}

bool MentionFinder::leads_to_gpu(const FunctionDecl& function) const {
  return leading_to_gpu_.contains(function.getCanonicalDecl());
}

llvm::StringSet<> MentionFinder::expanded(ArrayRef<StringRef> words) const {
  llvm::StringSet<> all;
  for (std::vector<StringRef> pending = words; !pending.empty();) {
    const StringRef word = pending.back();
    pending.pop_back();
    if (!all.insert(word).second) continue;
    const auto macro = program_.conditionals.mentioned.find(word);
    if (macro != program_.conditionals.mentioned.end()) llvm::append_range(pending, macro->second);
  }
  return all;
}

Mentions MentionFinder::of_word(StringRef word) const {
  const bool is_cuda = program_.request.unit.language == Language::cuda;
  // ast/dialect.cpp has respelt <<< as $.
  const bool marks_gpu_code =
      llvm::is_contained({"$", "__global__", "__device__", "__constant__", "__managed__"}, word);
  return {.gpu = (is_cuda && marks_gpu_code) || works_on_gpu_memory(word),
          .aligned =
              word == "$lignas" || (may_align(word) && !word.contains("ALIGN") && !word.starts_with("__m")),
          .thrust = is_cuda && (word == "thrust" || word == "cub"),
          .assertion = word == "static_assert" || word == "_Static_assert",
          .measure = llvm::is_contained({"sizeof", "alignof", "offsetof"}, word)};
}

bool MentionFinder::is_refused_request(const Decl& declaration) const {
  const Origin origin = program_.sources.origin(declaration);
  // The borrowed library spells out natural alignments that Microsoft's leaves alone.
  if (origin == Origin::standard) return false;
  return llvm::any_of(declaration.specific_attrs<AlignedAttr>(), [&](const AlignedAttr* request) {
    return request->isAlignmentDependent() || request->isAlignmentErrorDependent() ||
           request->getAlignment(program_.context) / 8 >
               (origin == Origin::user ? users_limit_ : library_limit_);
  });
}

Mentions MentionFinder::of_type(QualType type) {
  Mentions found;
  if (type.isNull() || !seen_.insert(type.getTypePtr()).second) return found;
  if (const auto* alias = type->getAs<TypedefType>()) return of_declaration(*alias->getDecl());
  if (!type->getPointeeType().isNull()) return of_type(type->getPointeeType());
  if (const ArrayType* array = type->getAsArrayTypeUnsafe()) return of_type(array->getElementType());
  if (const auto* function = type->getAs<FunctionType>()) return of_type(function->getReturnType());
  if (type->isVectorType() && !type->isDependentType())
    return {.aligned = program_.context.getTypeSize(type) / 8 > library_limit_};
  const RecordDecl* record = type->getAsRecordDecl();
  if (record == nullptr) return found;
  // A container hands out its elements.
  for (const QualType argument : type_arguments(record)) found.add(of_type(argument));
  found.aligned |= is_refused_request(*record);
  found.record |= program_.sources.is_users(*record);
  found.thrust |= is_in_namespace(*record, "thrust");
  if (!record->isCompleteDefinition()) return found;
  found.gpu |= has_device_call_operator(*record);
  for (const FieldDecl* field : record->fields()) found.aligned |= is_refused_request(*field);
  for (const QualType part : parts_of(*record)) {
    if (part->getPointeeType().isNull()) found.aligned |= of_type(part).aligned;
  }
  return found;
}

Mentions MentionFinder::of_declaration(const NamedDecl& declaration) {
  Mentions found;
  if (!seen_.insert(&declaration).second) return found;
  if (const auto* alias = dyn_cast<TypedefNameDecl>(&declaration)) {
    found = of_type(alias->getUnderlyingType());
    found.aligned |= is_refused_request(*alias);
  } else if (const auto* type = dyn_cast<TypeDecl>(&declaration)) {
    found = of_type(QualType(type->getTypeForDecl(), 0));
  } else if (const auto* value = dyn_cast<ValueDecl>(&declaration)) {
    found = of_type(value->getType());
  }
  if (const FunctionDecl* function = declaration.getAsFunction())
    found.gpu |= leads_to_gpu(*function) || is_kernel(*function);
  // Naming a template may have instantiated it.
  if (declaration.isTemplated() && program_.sources.is_users(declaration)) {
    for (const auto& word : expanded(outline_.words(outline_.span_of(declaration.getSourceRange())))) {
      found.add(of_word(word.getKey()));
      for (const NamedDecl* named : named_.lookup(word.getKey())) found.add(of_declaration(*named));
    }
  }
  return found;
}

Mentions MentionFinder::in(ArrayRef<StringRef> words, const FunctionDecl* function) {
  seen_.clear();
  Mentions found;
  const llvm::StringSet<> names = expanded(words);
  for (const auto& entry : names) {
    const StringRef word = entry.getKey();
    found.add(of_word(word));
    for (const NamedDecl* named : named_.lookup(word)) found.add(of_declaration(*named));
    // A library's types, such as float4.
    const auto identifier = program_.context.Idents.find(word);
    if (identifier == program_.context.Idents.end()) continue;
    for (const NamedDecl* named : program_.context.getTranslationUnitDecl()->lookup(identifier->second)) {
      if (isa<TypeDecl>(named)) found.add(of_declaration(*named));
    }
  }
  if (function == nullptr) return found;
  std::vector<const Decl*> locals(function->param_begin(), function->param_end());
  llvm::append_range(locals, function->decls());
  for (const Decl* local : locals) {
    const auto* named = dyn_cast<NamedDecl>(local);
    if (named != nullptr && names.contains(plain_name(*named))) found.add(of_declaration(*named));
  }
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  if (method != nullptr && names.contains("this")) found.add(of_declaration(*method->getParent()));
  return found;
}

}  // namespace check
