#pragma once

#include "check/ast/program.hpp"

namespace check {

// Works out which conditionals can reach a type, so that other views are parsed only when they can differ. It
// follows names in the source text, and so errs towards parsing more.
class Tracer {
 public:
  // Packing moves members, but leaves the alignment that a type requests.
  enum class Packing { matters, ignored };
  Tracer(const Program& program, Packing packing);

  Questions of_type(clang::QualType type);
  Questions of_record(const clang::RecordDecl& record);
  // The macros and names in some text that belongs to `owner`.
  Questions of_text(llvm::StringRef text, const clang::Decl* owner);

 private:
  Questions of_macro(llvm::StringRef name);
  Questions of_declaration(const clang::NamedDecl& declaration);
  Questions of_arguments(const clang::RecordDecl& instance, llvm::StringRef text);
  Questions of_includers(clang::FileID file) const;
  bool is_only_hidden_by(const Conditional& group, const clang::NamedDecl& declaration,
                         clang::SourceRange range) const;

  const Program& program_;
  Questions everywhere_;
  llvm::StringMap<std::vector<const Conditional*>> groups_with_word_;
  llvm::StringMap<Questions> macros_;
  llvm::DenseMap<clang::SourceLocation, Questions> declarations_;
  llvm::DenseMap<const clang::RecordDecl*, Questions> records_;
};

}  // namespace check
