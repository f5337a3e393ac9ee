#include "check/ast/dependence.hpp"

#include <clang/AST/DeclFriend.h>
#include <llvm/ADT/StringSet.h>

namespace check {

using namespace clang;

namespace {

// Gathers what everything that it is shown depends on.
class Tracer {
 public:
  explicit Tracer(const Program& program) : program_(program), conditionals_(program.conditionals) {
    for (const Conditional& group : conditionals_.groups) {
      if (group.reaches_all) found.add(group.asks);
    }
  }

  void read_record(const RecordDecl* record) {
    if (record == nullptr || !records_.insert(record).second) return;
    if (record->getParentFunctionOrMethod() != nullptr && !std::exchange(sees_locals_, true)) names_.clear();
    const auto* instance = dyn_cast<CXXRecordDecl>(record);
    const RecordDecl* written = instance != nullptr ? instance->getTemplateInstantiationPattern() : nullptr;
    if (program_.sources.is_users(*record)) read_declaration(written != nullptr ? *written : *record);
    for (const QualType part : parts_of(*record)) read_record(record_of(part));
  }

  void read_text(StringRef text) {
    for_each_word(text, program_.context.getLangOpts(), [&](const Word& word) { read_name(word.text); });
  }

  Questions found;

 private:
  void read_name(StringRef name) {
    if (!names_.insert(name).second) return;
    if (name == "__CUDA_ARCH__") found.add({.device_pass = true, .gpu_target = true});
    found.add(conditionals_.macros.lookup(name));
    for (const StringRef word : conditionals_.mentioned.lookup(name)) read_name(word);
    for (const NamedDecl* declaration : program_.names.lookup(name)) {
      if (sees_locals_ || declaration->getParentFunctionOrMethod() == nullptr) read_declaration(*declaration);
    }
  }

  // Inside a group with one branch, a declaration is merely absent from other views, unless another group has
  // it.
  bool is_only_hidden_by(const Conditional& group, const NamedDecl& declaration, SourceRange range) const {
    if (group.has_else || !group.range.fullyContains(range) || declaration.isCXXClassMember() ||
        isa<ClassTemplateSpecializationDecl>(declaration))
      return false;
    return llvm::none_of(conditionals_.groups, [&](const Conditional& other) {
      return !other.range.fullyContains(range) && !group.range.fullyContains(other.range) &&
             other.words.contains(plain_name(declaration).str());
    });
  }

  void read_declaration(const NamedDecl& declaration) {
    const SourceManager& manager = program_.sources.manager();
    const SourceRange range = manager.getExpansionRange(declaration.getSourceRange()).getAsRange();
    if (range.isInvalid() || !places_.insert(range.getBegin()).second) return;
    const auto* record = dyn_cast<RecordDecl>(&declaration);
    for (const Conditional& group : conditionals_.groups) {
      const bool overlaps =
          group.range.getBegin() <= range.getEnd() && range.getBegin() <= group.range.getEnd();
      const bool in_a_method = record != nullptr && range.fullyContains(group.range) &&
                               program_.is_inside_function(group.range.getBegin()) &&
                               record->getParentFunctionOrMethod() == nullptr;
      if (overlaps && !in_a_method && !is_only_hidden_by(group, declaration, range)) found.add(group.asks);
    }

    // A macro may stand before the declaration, or between it and its semicolon.
    const FileID file = manager.getFileID(range.getBegin());
    const StringRef text = manager.getBufferData(file);
    std::size_t from = text.take_front(manager.getFileOffset(range.getBegin())).rfind('\n') + 1;
    if (record != nullptr) {
      for (const Decl* member : record->decls()) {
        const bool takes_no_space =
            member->getAsFunction() != nullptr || isa<FriendDecl, StaticAssertDecl>(member);
        if (!takes_no_space || member->isImplicit() || !member->getEndLoc().isFileID()) continue;
        if (manager.getFileID(member->getEndLoc()) != file) continue;
        read_text(text.slice(from, manager.getFileOffset(manager.getExpansionLoc(member->getBeginLoc()))));
        from = manager.getFileOffset(member->getEndLoc());
      }
    }
    read_text(text.slice(from, text.find(';', manager.getFileOffset(range.getEnd()))));
  }

  const Program& program_;
  const Conditionals& conditionals_;
  bool sees_locals_ = false;
  llvm::StringSet<> names_;
  llvm::DenseSet<SourceLocation> places_;
  llvm::DenseSet<const RecordDecl*> records_;
};

}  // namespace

Questions asked_of_parameters(const Program& program) {
  if (program.conditionals.groups.empty()) return {};
  Tracer tracer(program);
  for (const Conditional& group : program.conditionals.groups) {
    if (group.has_code) tracer.found.add(group.asks);
  }
  for (const ValueDecl* variable : program.variables) {
    const QualType type = variable->getType();
    const auto* container =
        dyn_cast_or_null<ClassTemplateSpecializationDecl>(record_of(type.getNonReferenceType()));
    if (container != nullptr && container->isInStdNamespace() && plain_name(*container) == "vector") {
      tracer.read_record(record_of(container->getTemplateArgs()[0].getAsType()));
    }
    if (!isa<ParmVarDecl>(variable) || type->isReferenceType() || type->isPointerType()) continue;
    tracer.read_record(record_of(type));
    tracer.read_text(program.text(variable->getSourceRange()));
  }
  // The arguments of a library's templates.
  for (const Program::Use& use : program.uses) {
    if (!use.callee->isTemplateInstantiation()) continue;
    for (const ParmVarDecl* parameter : use.callee->parameters())
      tracer.read_record(record_of(parameter->getType()));
  }
  return tracer.found;
}

Questions asked_of_record(const Program& program, const RecordDecl& record) {
  if (program.conditionals.groups.empty()) return {};
  Tracer tracer(program);
  tracer.read_record(&record);
  return tracer.found;
}

}  // namespace check
