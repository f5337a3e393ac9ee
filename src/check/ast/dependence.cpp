#include "check/ast/dependence.hpp"

#include "check/ast/words.hpp"

namespace check {

using namespace clang;

namespace {

// The answer is empty while it is being worked out, which ends any cycle.
template <class Answers, class Key>
Questions remembered(Answers& answers, Key key, llvm::function_ref<Questions()> work_out) {
  if (const auto [known, is_new] = answers.try_emplace(key); !is_new) return known->second;
  const Questions asks = work_out();
  return answers[key] = asks;
}

}  // namespace

Tracer::Tracer(const Program& program, Packing packing) : program_(program) {
  for (const Conditional& group : program.conditionals.groups) {
    if (group.chooses_namespace || (group.packs && packing == Packing::matters)) everywhere_.add(group.asks);
    for (const StringRef word : group.words) groups_with_word_[word].push_back(&group);
  }
}

Questions Tracer::of_type(QualType type) {
  Questions asks;
  if (type.isNull() || type->isDependentType()) return asks;
  for (const auto* alias = type->getAs<TypedefType>(); alias != nullptr;
       alias = alias->desugar()->getAs<TypedefType>())
    asks.add(of_declaration(*alias->getDecl()));
  if (const ArrayType* array = type->getAsArrayTypeUnsafe()) {
    asks.add(of_type(array->getElementType()));
  } else if (const RecordDecl* record = record_of(type)) {
    asks.add(of_record(*record));
  } else if (const TagDecl* enumeration = type->getAsTagDecl()) {
    asks.add(of_declaration(*enumeration));
  }
  return asks;
}

Questions Tracer::of_record(const RecordDecl& record) {
  return remembered(records_, &record, [&] {
    Questions asks = everywhere_;
    if (!record.isLambda()) asks.add(of_declaration(as_written(record)));
    for (const QualType part : parts_of(record)) asks.add(of_type(part));
    for (const FieldDecl* field : record.fields())
      asks.add(of_arguments(record, program_.text(field->getSourceRange())));
    return asks;
  });
}

// As in `float values[Traits::count]`, where Traits is a template's parameter.
Questions Tracer::of_arguments(const RecordDecl& instance, StringRef text) {
  Questions asks;
  if (!text.contains("::")) return asks;
  for (const QualType argument : type_arguments(&instance)) {
    const TagDecl* traits = argument.isNull() ? nullptr : argument->getAsTagDecl();
    if (traits != nullptr) asks.add(of_text((plain_name(*traits) + " " + text).str(), nullptr));
  }
  return asks;
}

Questions Tracer::of_macro(StringRef name) {
  return remembered(macros_, name, [&] {
    Questions asks = program_.conditionals.macros.lookup(name);
    if (name == "__CUDA_ARCH__") asks.add({.device_pass = true, .gpu_target = true});
    asks.overlap |= name == "no_unique_address";
    const auto body = program_.conditionals.mentioned.find(name);
    if (body != program_.conditionals.mentioned.end())
      asks.add(of_text(llvm::join(body->second, " "), nullptr));
    return asks;
  });
}

Questions Tracer::of_text(StringRef text, const Decl* owner) {
  std::set<StringRef> words;
  for (const RawToken& token : raw_tokens(text)) {
    if (token.is_word && token.directive.empty()) words.insert(token.text);
  }
  // A member is meant only inside its class, or where that is named too.
  std::vector<const Program::Names*> scopes{&program_.names};
  const auto add_scope = [&](StringRef name) {
    if (const auto found = program_.members.find(name); found != program_.members.end())
      scopes.push_back(&found->second);
  };
  for (const StringRef word : words) add_scope(word);
  for (const Decl* around = owner; around != nullptr; around = cast_or_null<Decl>(around->getDeclContext())) {
    if (const auto* record = dyn_cast<RecordDecl>(around)) add_scope(plain_name(*record));
  }

  Questions asks;
  const DeclContext* function = owner != nullptr ? owner->getParentFunctionOrMethod() : nullptr;
  const bool measures = words.contains("sizeof") || words.contains("alignof") || words.contains("alignas");
  for (const StringRef word : words) {
    asks.add(of_macro(word));
    for (const Program::Names* scope : scopes) {
      const auto found = scope->find(word);
      if (found == scope->end()) continue;
      for (const NamedDecl* declaration : found->second) {
        if (declaration->getParentFunctionOrMethod() != nullptr && function == nullptr) continue;
        // The records that are held by value are reached through their types.
        if (measures || !isa<RecordDecl>(declaration)) asks.add(of_declaration(*declaration));
      }
    }
  }
  return asks;
}

// Inside a group with one branch, a declaration is merely absent from other views, unless another group has
// it.
bool Tracer::is_only_hidden_by(const Conditional& group, const NamedDecl& declaration,
                               SourceRange range) const {
  if (!group.range.fullyContains(range)) return false;
  // A member comes and goes with its class.
  const auto* owner = dyn_cast<RecordDecl>(declaration.getDeclContext());
  if (owner != nullptr && group.range.fullyContains(owner->getBraceRange()))
    return is_only_hidden_by(group, *owner, owner->getBraceRange());
  if (group.has_else || owner != nullptr || isa<ClassTemplateSpecializationDecl>(declaration)) return false;
  const auto rivals = groups_with_word_.find(plain_name(declaration));
  return rivals == groups_with_word_.end() || llvm::none_of(rivals->second, [&](const Conditional* other) {
           return !other->range.fullyContains(range) && !group.range.fullyContains(other->range) &&
                  (other->words.contains("typedef") || other->words.contains("using") ||
                   other->words.contains("struct") || other->words.contains("class") ||
                   !isa<TypeDecl>(declaration));
         });
}

// A group with several branches may choose between headers.
Questions Tracer::of_includers(FileID file) const {
  Questions asks;
  for (SourceLocation place = program_.manager.getIncludeLoc(file); place.isValid();
       place = program_.manager.getIncludeLoc(program_.manager.getFileID(place))) {
    for (const Conditional* group : program_.conditionals.overlapping(place)) {
      if (group->has_else && group->includes_own_header) asks.add(group->asks);
    }
  }
  return asks;
}

Questions Tracer::of_declaration(const NamedDecl& declaration) {
  const SourceRange range = program_.manager.getExpansionRange(declaration.getSourceRange()).getAsRange();
  if (range.isInvalid() || !program_.sources.is_in_project(range.getBegin())) return {};
  return remembered(declarations_, declaration.getLocation(), [&] {
    // A macro may stand before the declaration, or between it and its semicolon.
    const auto [file, offset] = program_.manager.getDecomposedLoc(range.getBegin());
    const StringRef all = program_.manager.getBufferData(file);
    const StringRef text = all.slice(all.take_front(offset).find_last_of("\n;{}") + 1,
                                     all.find(';', program_.manager.getFileOffset(range.getEnd())));
    std::vector<StringRef> pieces{text};
    if (const auto* record = dyn_cast<RecordDecl>(&declaration)) {
      pieces = data_declarations(text);
      for (const FieldDecl* field : record->fields())
        pieces.push_back(program_.text(field->getSourceRange()));
    }

    Questions asks = of_includers(file);
    for (const StringRef piece : pieces) {
      asks.add(of_text(piece, &declaration));
      if (piece.empty() || piece.begin() < all.begin() || piece.end() > all.end()) continue;
      const SourceLocation start =
          program_.manager.getComposedLoc(file, static_cast<unsigned>(piece.begin() - all.begin()));
      for (const Conditional* group : program_.conditionals.overlapping(
               {start, start.getLocWithOffset(static_cast<int>(piece.size()) - 1)})) {
        if (!is_only_hidden_by(*group, declaration, range)) asks.add(group->asks);
      }
    }
    return asks;
  });
}

}  // namespace check
