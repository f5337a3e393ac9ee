#pragma once

#include "check/ast/facts.hpp"
#include "check/ast/sources.hpp"

namespace check {

// An #if group that views may read differently, or a use of __CUDA_ARCH__'s value.
struct Conditional {
  clang::SourceRange range;
  Questions asks;
  bool is_users = true;  // or else a third party's
  bool has_else = false;
  std::set<llvm::StringRef> words;  // of its code, in every branch
  bool has_code = false;            // more than macro definitions
  bool includes_own_header = false;
  bool packs = false;
  bool chooses_namespace = false;
  const Conditional* outer = nullptr;
};

struct Conditionals {
  std::vector<Conditional> groups;
  std::vector<clang::SourceRange> skipped;  // the branches of the user's files that this view did not take
  llvm::StringMap<Questions> macros;        // those that the groups define
  // By each macro outside the toolkit and the standard library.
  llvm::StringMap<std::vector<llvm::StringRef>> mentioned;

  // Once the preprocessor is done, and before the first question.
  void index();
  // The groups that share any text with `range`.
  std::vector<const Conditional*> overlapping(clang::SourceRange range) const;
};

// Fills `found` while the preprocessor runs.
void watch_conditionals(clang::Preprocessor& preprocessor, const Sources& sources, Conditionals& found);

}  // namespace check
