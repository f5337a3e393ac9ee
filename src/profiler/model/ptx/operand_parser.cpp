#include "model/ptx/operand_parser.hpp"

#include <fmt/format.h>

#include <bit>
#include <utility>

#include "common/number_in.hpp"
#include "model/ptx/declaration.hpp"
#include "model/ptx/mnemonic.hpp"

namespace coalesce::ptx {
namespace {

constexpr std::size_t most_operands = 1024;

Operand immediate(std::uint64_t value) { return {.kind = Operand::Kind::immediate, .value = value}; }

Operand special(Special which) {
  return {.kind = Operand::Kind::special, .index = static_cast<std::uint32_t>(which)};
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::size_t inputs_needed(const Instruction& instruction) {
  using enum Opcode;
  if (instruction.opcode == setp)
    return instruction.has(flag::with_and | flag::with_or | flag::with_xor) ? 3 : 2;
  if (instruction.is_one_of({bfi, lop3})) return 4;
  if (instruction.is_one_of({shfl, mad, mad24, shf, bfe, prmt, sad, async_copy, selp})) return 3;
  if (instruction.is_one_of({add, sub, mul, mul24, div, rem, min, max, bit_and, bit_or, bit_xor, shl, shr,
                             bmsk, szext, match, redux, store}))
    return 2;
  return instruction.opcode <= opaque_access && instruction.opcode != activemask ? 1 : 0;
}

}  // namespace

Operand OperandParser::parse_guard() {
  const Operand guard = parse_scalar({});
  if (!guard.is_register()) lexer_.fail("expected a predicate register before this");
  return guard;
}

Operand OperandParser::resolve(std::string_view name) {
  if (const auto found = scopes_.find(name, scopes_.current())) return *found;
  if (name == "_") return {};
  if (name == "WARP_SZ") return immediate(warp_size);
  if (name.starts_with('%')) return special(special_named(name.substr(1)));
  const auto variable = module_.variables.find(name);
  if (variable == module_.variables.end()) return special(Special::other);  // such as a function's address
  const auto [entry, is_new] = imported_.emplace(name, function_.variables.size());
  if (is_new) function_.variables.push_back(variable->second);
  return {.kind = Operand::Kind::variable, .index = entry->second};
}

Operand OperandParser::parse_literal(Type type) {
  const bool is_negative = lexer_.accept("-");
  const auto word = lexer_.peek();
  const bool is_bits = word.size() > 2 && std::string_view("fFdD").find(word[1]) != std::string_view::npos;
  const auto number = parse_number(word);
  if (number && !type.is_float()) {
    lexer_.next();
    return immediate(is_negative ? 0 - *number : *number);
  }
  double real = 0;
  if (number && is_bits) {
    real = word[1] == 'f' || word[1] == 'F' ? std::bit_cast<float>(static_cast<std::uint32_t>(*number))
                                            : std::bit_cast<double>(*number);
  } else if (const auto decimal = common::number_in<double>(word)) {
    real = *decimal;
  } else {
    lexer_.fail("expected a number");
  }
  lexer_.next();
  if (is_negative) real = -real;
  return immediate(type.bits == 32 ? std::bit_cast<std::uint32_t>(static_cast<float>(real))
                                   : std::bit_cast<std::uint64_t>(real));
}

std::uint64_t OperandParser::parse_offset() {
  std::uint64_t offset = 0;
  while (lexer_.accept("+") || lexer_.peek() == "-") offset += parse_literal({}).value;
  return offset;
}

Operand OperandParser::parse_scalar(Type type) {
  const bool negated = lexer_.accept("!");
  const auto word = lexer_.peek();
  if (word.empty() || std::string_view(",;[]{}()").find(word[0]) != std::string_view::npos) {
    lexer_.fail("expected an operand");
  }
  Operand operand = word == "-" || is_digit(word[0]) ? parse_literal(type) : resolve(lexer_.next());
  operand.negated = negated;
  if (operand.kind == Operand::Kind::variable || operand.kind == Operand::Kind::immediate) {
    operand.value += parse_offset();
  }
  return operand;
}

void OperandParser::parse_list(std::string_view closing, Type type, std::vector<Operand>& operands) {
  if (lexer_.accept(closing)) return;
  do {
    operands.push_back(parse_scalar(type));
  } while (lexer_.accept(","));
  lexer_.expect(closing);
}

void OperandParser::parse_address(Instruction& instruction, bool is_global) {
  Operand base = parse_scalar({});
  std::uint64_t offset = parse_offset();
  if (base.kind == Operand::Kind::variable) offset += std::exchange(base.value, 0);
  if (is_global) instruction.offset = offset;
  instruction.inputs.insert(is_global ? instruction.inputs.begin() : instruction.inputs.end(), base);
  while (lexer_.accept(",")) {  // a texture's or tensor's coordinates
    if (lexer_.accept("{")) {
      parse_list("}", {}, instruction.inputs);
    } else {
      instruction.inputs.push_back(parse_scalar({}));
    }
  }
  lexer_.expect("]");
}

void OperandParser::parse_operands(Instruction& instruction) {
  const unsigned global_position = instruction.is_copy() && !instruction.has(flag::writes) ? 1 : 0;
  const Type type = instruction.opcode == Opcode::cvt ? instruction.source_type : instruction.type;
  unsigned addresses = 0;
  for (bool is_first = true; !lexer_.accept(";"); is_first = false) {
    if (!is_first) lexer_.expect(",");
    auto& operands =
        is_first && instruction.opcode != Opcode::no_effect ? instruction.outputs : instruction.inputs;
    if (lexer_.accept("[")) {
      parse_address(instruction, addresses++ == global_position);
    } else if (lexer_.accept("{")) {
      parse_list("}", type, operands);
    } else {
      operands.push_back(parse_scalar(type));
    }
    if (lexer_.accept("|")) operands.push_back(parse_scalar({}));
  }
  check_counts(instruction);
}

void OperandParser::parse_call(Instruction& instruction) {
  if (lexer_.accept("(")) {
    parse_list(")", {}, instruction.outputs);
    lexer_.expect(",");
  }
  const auto callee = lexer_.next();
  instruction.name = scopes_.find(callee, scopes_.current()) ? std::string_view() : callee;
  if (lexer_.accept(",") && lexer_.accept("(")) parse_list(")", {}, instruction.inputs);
  lexer_.skip_statement();
}

void OperandParser::check_counts(Instruction& instruction) const {
  const bool needs_output = instruction.opcode <= Opcode::load;
  const bool is_plain_access = instruction.opcode >= Opcode::load && instruction.opcode <= Opcode::atomic;
  if (instruction.inputs.size() < inputs_needed(instruction) ||
      (needs_output && instruction.outputs.empty()) ||
      instruction.inputs.size() + instruction.outputs.size() > most_operands ||
      (is_plain_access && instruction.element_bytes() == 0)) {
    lexer_.fail(
        fmt::format("the {} before this has the wrong type or operands", instruction.name.substr(0, 40)));
  }
  if (instruction.opcode == Opcode::async_copy) {
    instruction.type = {Type::Kind::unsigned_integer, 8};
    instruction.vector = static_cast<std::uint8_t>(instruction.inputs[2].value);
    if (instruction.vector != 4 && instruction.vector != 8 && instruction.vector != 16) {
      lexer_.fail("the cp.async before this must copy 4, 8 or 16 bytes");
    }
    // What remains after the size is how much of it to read.
    if (instruction.name.find("cache_hint") != std::string_view::npos && instruction.inputs.size() > 3) {
      instruction.inputs.pop_back();
    }
  }
}

}  // namespace coalesce::ptx
