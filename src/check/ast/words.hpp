// Source text as it stands, with every branch of its conditionals.
#pragma once

#include <llvm/ADT/StringExtras.h>

#include <vector>

namespace check {

struct RawToken {
  llvm::StringRef text;
  std::size_t offset = 0;
  bool starts_line = false;
  bool is_word = false;  // an identifier or a keyword
  bool is_literal = false;
  llvm::StringRef directive;  // the name of the one that it is part of

  bool opens() const { return text == "(" || text == "[" || text == "{"; }
  bool closes() const { return text == ")" || text == "]" || text == "}"; }
};

// The tokens point into `text`.
std::vector<RawToken> raw_tokens(llvm::StringRef text);

// Such as alignas, __align__, MY_ALIGN or __m128.
bool may_align(llvm::StringRef word);

// The pieces of a class's definition that can change its layout: its head, and the members that may hold
// data.
std::vector<llvm::StringRef> data_declarations(llvm::StringRef definition);

}  // namespace check
