// The user's declarations as pieces of text, for finding what the parser made of a place.
#pragma once

#include "check/ast/program.hpp"

namespace check {

// Bytes of one file.
struct Span {
  clang::FileID file;
  unsigned begin = 0;
  unsigned end = 0;

  bool contains(const Span& other) const {
    return file == other.file && begin <= other.begin && other.end <= end;
  }
};

// A declaration outside any function. A template appears as what it declares.
struct OutlineItem {
  const clang::Decl* declaration;
  Span span;
};

class Outline {
 public:
  explicit Outline(const Program& program);

  const std::vector<OutlineItem>& items() const { return items_; }
  // Code that comes out of a macro spans the macro's whole use.
  Span span_of(clang::SourceRange range) const;
  Span span_at(clang::SourceLocation place) const;
  // The innermost one; null if there is none.
  const OutlineItem* item_at(const Span& place) const;
  // The text between the declarations on either side of a place.
  Span gap_around(const Span& place) const;
  // The tokens that the compiler saw, before macros are expanded.
  std::vector<llvm::StringRef> words(const Span& span) const;
  bool has_conditional(const Span& span) const;
  Location locate(clang::FileID file, unsigned offset) const;

 private:
  void add(const clang::DeclContext& scope);

  const Program& program_;
  std::vector<OutlineItem> items_;
};

}  // namespace check
