// Everything that some device code does beyond its function's own variables, through the functions it calls.
#pragma once

#include <llvm/ADT/MapVector.h>

#include "check/flow/object_use.hpp"
#include "check/flow/overlap.hpp"

namespace check {

struct MemoryUse {
  MemoryAccess access;
  const clang::Expr* site;  // in the code that was asked about: the access itself, or a call that leads to it
  bool reads = false, writes = false;
  const clang::CallExpr* atomic = nullptr;

  // Whether it touches that very object and no other, in the code that was asked about.
  bool is_exact() const { return site == access.expression && site->isGLValue(); }
};

struct MemoryUses {
  std::vector<MemoryUse> all;
  llvm::SetVector<const clang::FunctionDecl*> helpers;
  // The first call of each function that no code here defines, if those were asked for.
  llvm::MapVector<const clang::FunctionDecl*, clang::SourceLocation> elsewhere;
  std::string not_understood;  // names the line; the rest is incomplete then
  // The first of each. A place is invalid if there is none.
  clang::SourceLocation waits;      // a barrier, or an exchange between lanes
  clang::SourceLocation exchanges;  // the same, other than __syncthreads
  clang::SourceLocation orders;     // a fence or a volatile access, through which other threads may look on
};

// What to make of a call to a function that another file defines.
enum class OtherFiles : std::uint8_t {
  not_understood,
  use_only_arguments,  // which the caller then has to show, with `OutsideFunctions`
};

MemoryUses memory_uses_in(const Program& program, const clang::FunctionDecl& function,
                          const clang::Stmt& code, OtherFiles others = OtherFiles::not_understood);

// Such as "Add" for the toolkit's atomicAdd; empty for any other call.
llvm::StringRef atomic_operation(const Program& program, const clang::CallExpr& call);

// Whether nothing uses the value of the expression.
bool is_discarded(const clang::Expr& expression, const clang::ParentMap& parents);

// Whether `part` runs whenever `whole` begins to. Of a loop, that asks about its first iteration.
bool always_runs(const clang::Stmt& part, const clang::Stmt& whole, const clang::ParentMap& parents);

// Whether no way through the statements misses all of these parts.
bool always_runs_one_of(llvm::ArrayRef<const clang::Expr*> parts,
                        llvm::ArrayRef<const clang::Stmt*> statements, const clang::ParentMap& parents);

bool lies_within(const clang::Stmt* part, const clang::Stmt* whole, const clang::ParentMap& parents);

}  // namespace check
