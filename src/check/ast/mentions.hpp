// What the rules could have found in text that the parser lost, told from its words.
#pragma once

#include <llvm/ADT/StringSet.h>

#include "check/ast/outline.hpp"

namespace check {

struct Mentions {
  bool gpu = false;      // a launch, GPU memory, device code, or something that leads to one of them
  bool aligned = false;  // a request for alignment, or something whose type a compiler of interest refuses
  bool thrust = false;   // or CUB
  bool record = false;   // one of the user's
  bool assertion = false;
  bool measure = false;  // sizeof and its kin

  void add(const Mentions& other);
  bool could_change_a_finding() const {
    return gpu || aligned || (thrust && record) || (assertion && measure);
  }
};

// It looks through macros and the user's templates, and errs towards finding more.
class MentionFinder {
 public:
  MentionFinder(const Program& program, const Outline& outline);

  // `function` is the one whose local variables the words may name.
  Mentions in(llvm::ArrayRef<llvm::StringRef> words, const clang::FunctionDecl* function);
  // With the words of the macros among them.
  llvm::StringSet<> expanded(llvm::ArrayRef<llvm::StringRef> words) const;
  bool leads_to_gpu(const clang::FunctionDecl& function) const;

 private:
  Mentions of_word(llvm::StringRef word) const;
  Mentions of_type(clang::QualType type);
  Mentions of_declaration(const clang::NamedDecl& declaration);
  bool is_refused_request(const clang::Decl& declaration) const;

  const Program& program_;
  const Outline& outline_;
  unsigned users_limit_;  // the alignment that a by-value parameter may have if the user requested it
  unsigned library_limit_;
  llvm::StringMap<std::vector<const clang::NamedDecl*>> named_;
  llvm::DenseSet<const clang::FunctionDecl*> leading_to_gpu_;
  llvm::DenseSet<const void*> seen_;  // in the current question
};

}  // namespace check
