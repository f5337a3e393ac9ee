#pragma once

#include <cstddef>
#include <string_view>

namespace coalesce {

// Splits PTX into words (ld.global.f32, %r1, .reg, 0x10), quoted strings and single punctuation marks.
class PtxLexer {
 public:
  // Starts at `position` of the whole module, so that errors can name a line.
  explicit PtxLexer(std::string_view text, std::size_t position = 0);

  std::string_view peek() const { return token_; }  // empty at the end
  std::string_view next();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  std::size_t position() const { return static_cast<std::size_t>(token_.data() - text_.data()); }

  // At a `{`: moves past its `}`, much faster than token by token.
  void skip_braces();
  void skip_line();
  void skip_statement();  // up to and including the next `;`

  [[noreturn]] void fail(std::string_view what) const;  // throws InputError

 private:
  void scan(std::size_t from);
  std::size_t end_of_comment(std::size_t slash) const;
  std::size_t end_of_string(std::size_t quote) const;

  std::string_view text_;
  std::string_view token_;
};

}  // namespace coalesce
