#include "binary/ptx_header.hpp"

#include <charconv>

#include "binary/ptx_lexer.hpp"

namespace coalesce {

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::optional<PtxHeader> read_ptx_header(std::string_view text) {
  PtxLexer lexer(without_byte_order_mark(text));
  if (!lexer.accept(".version")) return std::nullopt;

  PtxHeader header;
  const auto version = lexer.peek();
  const char* const end = version.data() + version.size();
  const char* const dot =
      std::from_chars(version.data(), version.data() + version.size(), header.version.major).ptr;
  if (dot == end || *dot != '.' || std::from_chars(dot + 1, end, header.version.minor).ec != std::errc{}) {
    lexer.fail("expected a version, such as 8.0");
  }
  lexer.next();

  lexer.expect(".target");
  do {
    if (lexer.peek() == "debug") header.debug = true;
    if (const auto target = parse_architecture(lexer.peek())) header.target = *target;
    lexer.next();
  } while (lexer.accept(","));
  if (header.target.number == 0) lexer.fail(".target names no architecture");
  return header;
}

}  // namespace coalesce
