// Gives some of the names in a declaration another type, and splits it if the others must keep theirs.
#pragma once

#include "check/fixes/plan.hpp"

namespace check {

// In bytes of its file.
struct ArrayDeclaration {
  struct Declarator {
    std::string holder;     // empty if it cannot hold an array
    std::size_t comma = 0;  // before it; 0 for the first
    std::size_t begin = 0;  // at its `*`
    std::size_t name = 0;
    bool is_named = false;
    bool follows_comment = false;
    std::string kept;        // what stays of the text before the name, such as "const " or "&"
    std::string wrapper;     // "aligned::soa_ptr"; empty to write `auto`
    std::string element;     // as it is written
    common::TextEdits also;  // an #include, and the brackets of `T name[]`
  };

  std::string file;
  std::size_t type_begin = 0;
  std::string specifiers;  // such as "static "
  std::string type;
  std::string line_break;
  std::vector<Declarator> declarators;

  void add_edits(const std::set<std::string>& holders, common::TextEdits& edits) const;
};

// Of variables or fields that are declared together, of a parameter, or of a function's result. `holder_of`
// gives the key of each. None if a macro or an unusual spelling stands in the way.
std::optional<ArrayDeclaration> read_declaration(
    const Program& program, llvm::ArrayRef<const clang::DeclaratorDecl*> together, llvm::StringRef wrapper,
    llvm::function_ref<std::string(const clang::DeclaratorDecl&)> holder_of);

// The type follows that of its initialiser or argument, as with `auto` or a template's parameter.
bool has_deduced_pointer(const clang::DeclaratorDecl& declared);

}  // namespace check
