// What aligned::load and aligned::warp_load share: the statements that copy a whole struct from or to an
// array.
#pragma once

#include "check/fixes/plan.hpp"
#include "check/flow/ranges.hpp"

namespace check {

// Whether it is a struct of this size that may be moved as bytes.
bool is_movable_struct(clang::QualType type, std::uint64_t size, const clang::ASTContext& context);

// `&in[i]` for in[i], and `p` for *p.
std::string address_text(const Program& program, const clang::Expr& element);

// Turns copies on the fix's lines into calls of aligned::PREFIXload and aligned::PREFIXstore. `arguments`
// names the element to those.
common::TextEdits rewrite_copies(const Program& program, const common::OnElements& fix,
                                 const clang::FunctionDecl& function, llvm::StringRef prefix,
                                 llvm::function_ref<std::string(const clang::Expr&)> arguments);

// Has `rewrite` plan each function that holds one of the fix's lines, and includes the header where it did.
void plan_accesses(const Program& program, const common::OnElements& fix, llvm::StringRef header, Plan& plan,
                   bool& lacks_headers,
                   llvm::function_ref<common::TextEdits(const clang::FunctionDecl&)> rewrite);

}  // namespace check
