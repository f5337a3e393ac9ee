#pragma once

#include "check/fixes/kernel_text.hpp"

namespace check {

// In each statement, a line end stands for a new line, and a tab after it for one more indent.
struct Surroundings {
  std::vector<std::string> before;
  std::string prefix;  // on the statement's own line
  std::vector<std::string> after;
};

// In the author's layout. A statement that stands alone under an `if` or a loop gets braces.
void put_around(KernelText& edits, const Program& program, const clang::Stmt& inner, const CallFrame& frame,
                const Surroundings& added);

// The start of the line of a `#pragma` just above the offset, or else the offset.
std::size_t before_pragmas(llvm::StringRef saved, std::size_t offset);

}  // namespace check
