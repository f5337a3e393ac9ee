#include "binary/ptx_lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "recording/input_error.hpp"

namespace coalesce {
namespace {

constexpr auto word_characters = [] {
  std::array<bool, 256> table{};
  for (unsigned c = 0; c < table.size(); ++c) {
    table[c] = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
               c == '$' || c == '%' || c == '.';
  }
  return table;
}();

bool is_word_character(char c) { return word_characters[static_cast<unsigned char>(c)]; }

}  // namespace

PtxLexer::PtxLexer(std::string_view text, std::size_t position) : text_(text) { scan(position); }

std::string_view PtxLexer::next() {
  const auto token = token_;
  scan(position() + token.size());
  return token;
}

bool PtxLexer::accept(std::string_view token) {
  if (token_ != token) return false;
  next();
  return true;
}

void PtxLexer::expect(std::string_view token) {
  if (!accept(token)) fail(fmt::format("expected '{}'", token));
}

void PtxLexer::skip_braces() {
  std::size_t depth = 0;
  for (std::size_t at = position(); at < text_.size();) {
    const char c = text_[at];
    if (c == '{') ++depth;
    if (c == '}' && --depth == 0) return scan(at + 1);
    at = c == '"' ? end_of_string(at) : c == '/' ? std::max(end_of_comment(at), at + 1) : at + 1;
  }
  fail("truncated: this '{' is never closed");
}

void PtxLexer::skip_line() { scan(std::min(text_.find('\n', position()), text_.size())); }

void PtxLexer::skip_statement() {
  while (!accept(";")) {
    if (token_.empty()) fail("truncated: expected ';'");
    if (token_ == "{") {
      skip_braces();
    } else {
      next();
    }
  }
}

void PtxLexer::fail(std::string_view what) const {
  const auto line = std::ranges::count(text_.substr(0, position()), '\n') + 1;
  std::string found(token_.substr(0, 40));
  std::ranges::replace_if(found, [](char c) { return c < ' ' || c > '~'; }, '?');
  throw InputError(
      fmt::format("PTX line {}, at {}: {}", line, found.empty() ? "the end" : "'" + found + "'", what));
}

// Returns `slash` if no comment starts there.
std::size_t PtxLexer::end_of_comment(std::size_t slash) const {
  const auto opening = text_.substr(slash, 2);
  if (opening == "//") return std::min(text_.find_first_of("\r\n", slash), text_.size());
  if (opening == "/*") return std::min(text_.find("*/", slash + 2), text_.size() - 2) + 2;
  return slash;
}

std::size_t PtxLexer::end_of_string(std::size_t quote) const {
  std::size_t at = quote + 1;
  while (at < text_.size() && text_[at] != '"' && text_[at] != '\n') at += text_[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text_.size());
}

void PtxLexer::scan(std::size_t from) {
  while (from < text_.size()) {
    const auto c = static_cast<unsigned char>(text_[from]);
    const std::size_t after = c <= ' ' ? from + 1 : c == '/' ? end_of_comment(from) : from;
    if (after == from) break;
    from = after;
  }
  std::size_t end = from;
  while (end < text_.size()) {
    if (is_word_character(text_[end])) {
      ++end;
    } else if (end > from && text_[end] == ':' && text_.substr(end, 2) == "::") {  // .shared::cta
      end += 2;
    } else {
      break;
    }
  }
  if (end == from && from < text_.size()) end = text_[from] == '"' ? end_of_string(from) : from + 1;
  token_ = text_.substr(from, end - from);
}

}  // namespace coalesce
