#include "binary/ptx_header.hpp"

#include "binary/ptx_lexer.hpp"
#include "common/number_in.hpp"

namespace coalesce {

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::optional<PtxHeader> read_ptx_header(std::string_view text) {
  PtxLexer lexer(without_byte_order_mark(text));
  if (!lexer.accept(".version")) return std::nullopt;

  const auto version = lexer.peek();
  const std::size_t dot = version.find('.');
  const auto major = common::number_in<unsigned>(version.substr(0, dot));
  const auto minor = common::number_in<unsigned>(version.substr(dot + 1));
  if (dot == std::string_view::npos || !major || !minor) lexer.fail("expected a version, such as 8.0");
  PtxHeader header{.version = {*major, *minor}};
  lexer.next();

  lexer.expect(".target");
  do {
    if (lexer.peek() == "debug") header.debug = true;
    if (const auto target = common::parse_architecture(lexer.peek())) header.target = *target;
    lexer.next();
  } while (lexer.accept(","));
  if (header.target.number == 0) lexer.fail(".target names no architecture");
  return header;
}

}  // namespace coalesce
