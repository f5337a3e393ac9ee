#include "check/flow/operand_text.hpp"

#include <llvm/ADT/STLExtras.h>

#include "check/ast/words.hpp"

namespace check {

std::string as_operand(const std::string& text) {
  int depth = 0;
  const bool is_whole = llvm::all_of(raw_tokens(text), [&](const RawToken& token) {
    depth += int(token.opens()) - int(token.closes());
    return depth > 0 || token.closes() || token.is_word || token.is_literal ||
           llvm::is_contained({".", "->", "::"}, token.text);
  });
  const bool is_cast = text.starts_with("(") && !text.ends_with(")");
  return is_whole && !is_cast ? text : "(" + text + ")";
}

}  // namespace check
