#pragma once

#include <llvm/ADT/SetVector.h>

#include "check/ast/conditionals.hpp"
#include "check/ast/syntax.hpp"
#include "check/input/view.hpp"

namespace check {

// An index of the user's code in one view, made in one walk. Templates appear as their instantiations.
struct Program {
  template <class Node>
  struct Within {
    Node node;
    const clang::FunctionDecl* function;  // null outside any
  };
  struct Use {
    const clang::FunctionDecl* callee;
    const clang::FunctionDecl* caller;  // null outside any
    clang::SourceLocation place;
  };

  Program(clang::ASTContext& tree, const Sources& files, const Conditionals& groups, const ViewRequest& view);

  Location locate(clang::SourceLocation place) const { return sources.locate(place); }
  llvm::StringRef text(clang::SourceRange range) const {
    return clang::Lexer::getSourceText(manager.getExpansionRange(range), manager, context.getLangOpts());
  }
  // Such as "app.cu:12".
  std::string place_name(clang::SourceLocation place) const;

  const Use* first_use(const clang::FunctionDecl& function) const;
  // The calls that made the compiler instantiate a function, innermost first.
  std::vector<Remark> instantiation_chain(const clang::FunctionDecl& function) const;
  // Names the same record in every view of a platform.
  std::string key_of(const clang::RecordDecl& record) const;

  clang::ASTContext& context;
  const clang::SourceManager& manager = context.getSourceManager();
  const Sources& sources;
  const Conditionals& conditionals;
  const ViewRequest& request;

  std::vector<const clang::FunctionDecl*> functions;          // every declaration
  std::vector<const clang::FunctionDecl*> written_kernels;    // definitions, with templates as written
  std::vector<const clang::FunctionDecl*> written_templates;  // definitions outside any function
  std::vector<const clang::RecordDecl*> records;
  std::vector<const clang::ValueDecl*> variables;  // and fields
  std::vector<const clang::TypedefNameDecl*> aliases;
  std::vector<Within<clang::FunctionProtoTypeLoc>> signatures;
  std::vector<Within<const clang::ExplicitCastExpr*>> casts;
  std::vector<Within<const clang::CallExpr*>> calls;
  std::vector<const clang::Expr*> measures;   // sizeof, alignof and offsetof, also in types and constants
  std::vector<clang::SourceLocation> errors;  // around which the parser may have dropped code
  std::vector<Use> uses;
  llvm::DenseMap<const clang::FunctionDecl*, std::size_t> first_uses;  // by canonical declaration
  llvm::DenseSet<const clang::FunctionDecl*> address_taken;            // likewise

  // What a type's definition can mention, by name, with templates as written. Members are by their class's
  // name.
  using Names = llvm::StringMap<std::vector<const clang::NamedDecl*>>;
  Names names;
  llvm::StringMap<Names> members;

  // In the device pass: where device code is entered, and every definition that those reach.
  llvm::SetVector<const clang::FunctionDecl*> device_entries;
  llvm::SetVector<const clang::FunctionDecl*> device_functions;

 private:
  mutable llvm::DenseMap<const clang::RecordDecl*, std::string> keys_;
};

// The functions that launch a kernel or work on GPU memory, and those that lead to one of them.
llvm::SetVector<const clang::FunctionDecl*> functions_leading_to_gpu(const Program& program);

}  // namespace check
