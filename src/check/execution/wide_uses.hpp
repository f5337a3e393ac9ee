// Uses of an address that need more alignment than its type shows, though no cast is written.
#pragma once

#include "check/ast/syntax.hpp"

namespace check {

struct WideUse {
  const clang::Expr* address;  // an operand or an argument
  std::uint64_t alignment;
  std::int64_t offset = 0;  // that the use adds to it
};

// The memory instructions of inline PTX.
std::vector<WideUse> wide_uses_of(const clang::GCCAsmStmt& assembly);
// The arguments of cuFFT and cuBLAS.
std::vector<WideUse> wide_uses_of(const clang::CallExpr& call);

}  // namespace check
