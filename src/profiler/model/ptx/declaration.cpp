#include "model/ptx/declaration.hpp"

#include <algorithm>

#include "common/number_in.hpp"
#include "model/ptx/mnemonic.hpp"

namespace coalesce::ptx {
namespace {

constexpr std::uint64_t largest_variable_bytes = std::uint64_t{1} << 40U;

// Reads everything before the name.
Variable parse_element(PtxLexer& lexer) {
  Variable element{.space = space_named(lexer.next().substr(1)).value_or(Space::parameter)};
  std::uint64_t vector = 1;
  while (lexer.peek().starts_with('.')) {
    const auto word = lexer.next().substr(1);
    if (const auto type = type_named(word)) element.type = *type;
    if (word == "v2" || word == "v4") vector = word == "v2" ? 2 : 4;
    if (word.starts_with("ptr")) element.is_pointer = true;
    if (word.ends_with("align")) element.alignment = expect_number(lexer);
    if (word == "attribute") {
      while (!lexer.peek().empty() && lexer.peek() != ")") lexer.next();
      while (lexer.peek() == ")") lexer.next();
    }
  }
  element.bytes = element.type.bits / 8U * vector;
  element.alignment = std::max(element.alignment, element.bytes);
  return element;
}

Variable parse_name(PtxLexer& lexer, Variable variable) {
  if (lexer.peek().empty()) lexer.fail("truncated: expected a name");
  variable.name = lexer.next();
  while (lexer.accept("[")) {
    const std::uint64_t count = lexer.peek() == "]" ? 0 : expect_number(lexer);
    if (count != 0 && variable.bytes > largest_variable_bytes / count) lexer.fail("this array is too large");
    variable.bytes *= count;
    variable.is_array = true;
    lexer.expect("]");
  }
  return variable;
}

}  // namespace

std::optional<std::uint64_t> parse_number(std::string_view word) {
  if (word.ends_with('U')) word.remove_suffix(1);
  int base = word.starts_with('0') ? 8 : 10;
  if (word.size() > 2 && word[0] == '0' && word[1] > '9') {
    if (std::string_view("xXfFdDbB").find(word[1]) == std::string_view::npos) return std::nullopt;
    base = word[1] == 'b' || word[1] == 'B' ? 2 : 16;
    word.remove_prefix(2);
  }
  return common::number_in<std::uint64_t>(word, base);
}

std::uint64_t expect_number(PtxLexer& lexer) {
  const auto number = parse_number(lexer.peek());
  if (!number) lexer.fail("expected a number");
  lexer.next();
  return *number;
}

bool starts_variable(std::string_view token) {
  return token.starts_with('.') && space_named(token.substr(1)).has_value();
}

Variable parse_variable(PtxLexer& lexer) {
  if (!starts_variable(lexer.peek())) lexer.fail("expected a .param declaration");
  return parse_name(lexer, parse_element(lexer));
}

std::vector<Variable> parse_variable_statement(PtxLexer& lexer) {
  const Variable element = parse_element(lexer);
  std::vector<Variable> variables;
  do {
    variables.push_back(parse_name(lexer, element));
  } while (lexer.accept(","));
  lexer.skip_statement();
  return variables;
}

}  // namespace coalesce::ptx
