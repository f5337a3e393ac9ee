#include "model/ptx/module.hpp"

#include "common/number_in.hpp"
#include "model/ptx/declaration.hpp"
#include "recording/input_error.hpp"

namespace coalesce::ptx {
namespace {

// nvcc writes the bytes of non-ASCII letters as octal escapes.
std::string unquote(std::string_view quoted) {
  std::string text;
  for (std::size_t at = 1; at + 1 < quoted.size(); ++at) {
    const bool has_room = quoted[at] == '\\' && at + 4 < quoted.size();
    if (const auto byte =
            has_room ? common::number_in<unsigned>(quoted.substr(at + 1, 3), 8) : std::nullopt) {
      text += static_cast<char>(*byte);
      at += 3;
    } else {
      text += quoted[at] == '\\' ? quoted[++at] : quoted[at];
    }
  }
  return text;
}

void index_file(PtxLexer& lexer, Module& module) {
  const auto number = static_cast<std::uint32_t>(expect_number(lexer));
  if (lexer.peek().size() < 2 || !lexer.peek().starts_with('"') || !lexer.peek().ends_with('"')) {
    lexer.fail("expected a file's name in quotes");
  }
  module.files[number] = unquote(lexer.next());
  while (lexer.accept(",")) lexer.next();
}

void skip_parentheses(PtxLexer& lexer) {
  for (int depth = 0; lexer.peek() == "(" || depth > 0;) {
    if (lexer.peek().empty()) lexer.fail("truncated: expected ')'");
    const auto token = lexer.next();
    depth += token == "(" ? 1 : token == ")" ? -1 : 0;
  }
}

void index_function(PtxLexer& lexer, Module& module) {
  const std::size_t start = lexer.position();
  const bool is_kernel = lexer.next() == ".entry";
  lexer.accept(".attribute");
  skip_parentheses(lexer);
  const auto name = lexer.next();
  while (lexer.peek() != "{") {
    if (lexer.peek().empty()) lexer.fail("truncated: expected a function's body");
    if (lexer.peek() == ".pragma") {
      lexer.skip_statement();
    } else if (lexer.next() == ";") {
      return;
    }
  }
  lexer.skip_braces();
  if (module.definitions.emplace(name, start).second && is_kernel) module.kernels.push_back(name);
}

void index_statement(PtxLexer& lexer, Module& module) {
  const auto token = lexer.peek();
  if (token == ".entry" || token == ".func") {
    index_function(lexer, module);
  } else if (starts_variable(token)) {
    for (const Variable& variable : parse_variable_statement(lexer))
      module.variables[variable.name] = variable;
  } else if (lexer.accept(".file")) {
    index_file(lexer, module);
  } else if (lexer.accept(".section")) {
    lexer.next();
    if (lexer.peek() != "{") lexer.fail("expected '{'");
    lexer.skip_braces();
  } else if (lexer.accept(".version") || lexer.accept(".target") || lexer.accept(".address_size")) {
    if (token == ".address_size" && lexer.peek() != "64") lexer.fail("only 64-bit PTX is supported");
    do {
      lexer.next();
    } while (lexer.accept(","));
  } else if (token == ".visible" || token == ".extern" || token == ".weak" || token == ".common") {
    lexer.next();
    if (lexer.peek().empty()) lexer.fail("truncated: expected a declaration");
  } else if (token == "@" || token == "#") {  // @@DWARF, and the preprocessor's line marks
    lexer.skip_line();
  } else if (token.starts_with('.') || token == ";") {
    lexer.skip_statement();
  } else {
    lexer.fail("expected a directive");
  }
}

}  // namespace

Module index_module(std::string_view text) {
  const auto header = read_ptx_header(text);
  if (!header) throw InputError("the PTX does not start with .version");
  Module module{.text = without_byte_order_mark(text), .header = *header};
  for (PtxLexer lexer(module.text); !lexer.peek().empty();) index_statement(lexer, module);
  return module;
}

}  // namespace coalesce::ptx
