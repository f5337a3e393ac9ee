#pragma once

#include "check/ast/facts.hpp"
#include "check/ast/sources.hpp"

namespace check {

// An #if group in the user's files that views may read differently, or a use of __CUDA_ARCH__'s value.
struct Conditional {
  clang::SourceRange range;
  Questions asks;
  bool has_else = false;
  std::set<std::string> words;  // of its code, in every branch
  bool has_code = false;        // more than macro definitions
  bool reaches_all = false;     // it packs, or chooses between headers or namespaces
};

struct Conditionals {
  std::vector<Conditional> groups;
  llvm::StringMap<Questions> macros;                        // those that the groups define
  llvm::StringMap<std::vector<llvm::StringRef>> mentioned;  // by each of the user's macros
};

// Fills `found` while the preprocessor runs.
void watch_conditionals(clang::Preprocessor& preprocessor, const Sources& sources, Conditionals& found);

struct Word {
  llvm::StringRef text;  // "0" for any literal
  bool starts_line = false;
  bool is_directive = false;
};

// The identifiers, keywords and literals of some source text.
void for_each_word(llvm::StringRef text, const clang::LangOptions& language,
                   llvm::function_ref<void(const Word&)> visit);

}  // namespace check
