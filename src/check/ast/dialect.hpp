// What nvcc accepts beyond the C++ that Clang reads.
#pragma once

#include <clang/Lex/Preprocessor.h>

#include "check/ast/sources.hpp"

namespace check {

// A CUDA source in words that Clang's C++ and the prelude understand; nothing if it needs no change. Every
// byte keeps its place, so that findings and edits need no mapping.
std::optional<std::string> respell(llvm::StringRef source);

// MSVC ignores [[gnu::aligned]] and [[gnu::packed]]. Nothing if the source has neither.
std::optional<std::string> without_gnu_layout_attributes(llvm::StringRef source);

// The rest, which shows only once macros are expanded.
void accept_nvcc_tokens(clang::Preprocessor& preprocessor, const Sources& sources);

}  // namespace check
