// The text of statements, for edits that move or repeat it.
#pragma once

#include "check/fixes/places.hpp"
#include "check/flow/operand_text.hpp"

namespace check {

// Bytes of one file, with what replaces them.
struct Splice {
  std::size_t begin = 0, end = 0;
  std::string text;

  auto operator<=>(const Splice&) const = default;
};

// Where an expression is written: as itself, as a macro's argument, or as all of a macro. None otherwise.
std::optional<Splice> written_at(const Program& program, clang::SourceRange range);
// The same with its semicolon, and with a `#pragma unroll` before it.
std::optional<Splice> statement_at(const Program& program, const clang::Stmt& statement);

// And with the comment that follows it on its line.
Splice with_comment(const Program& program, const clang::FunctionDecl& function, Splice statement);

// The splice as an edit of the file that holds the function.
common::TextEdit edit_for(const Program& program, const clang::FunctionDecl& function, const Splice& splice);

// The text of `whole` after the edits. Of two that overlap, the one that begins first is made.
std::string spliced(const Splice& whole, std::vector<Splice> edits);

// Where a `{` goes, given the text before the body of an `if` or a loop. None after a comment or a directive.
std::optional<std::size_t> place_for_brace(llvm::StringRef before);

// How the author lays out the code around a statement.
struct Indentation {
  Indentation(const Program& program, const clang::FunctionDecl& function, const clang::Stmt& statement);

  std::string line;   // a line end, and the indent of the statement's line
  std::string level;  // one more step
  std::string brace;  // what comes between `if (...)` and its `{`

  // The code with each line but the first one step further in.
  std::string deeper(llvm::StringRef code) const;
  // `{`, the code on lines of its own, and `}`.
  std::string block(llvm::StringRef code) const { return "{" + line + level + deeper(code) + line + "}"; }
  // Puts braces around what replaces the body of an `if` or a loop, and the first one on that one's line.
  Splice braced(const Splice& replacement) const;

 private:
  std::size_t gap_ = 0;     // the bytes back to that line's end; 0 if the statement is on it, or a comment
  std::string outer_line_;  // like `line`
};

// All that stands between the braces, without the space around it. None if a macro has the braces.
std::optional<Splice> statements_of(const Program& program, const clang::CompoundStmt& block);

// A name like this one that the file does not use, nor `taken`, which it is added to.
std::string unused_name(const Program& program, const clang::FunctionDecl& function, std::string wanted,
                        std::set<std::string>& taken);
// From the words of an access: `p_i_x` for `p[i].x`.
std::string name_for_access(llvm::StringRef access);

// As it can be written in the function, and in all instances of its template. Empty if it cannot.
std::string written_type(const Program& program, const clang::FunctionDecl& function, clang::QualType type);

}  // namespace check
