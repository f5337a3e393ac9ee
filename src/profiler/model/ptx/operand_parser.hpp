#pragma once

#include <string_view>
#include <unordered_map>

#include "binary/ptx_lexer.hpp"
#include "model/ptx/module.hpp"
#include "model/ptx/scopes.hpp"

namespace coalesce::ptx {

// Reads operands into an instruction's outputs and inputs, and checks that there are as many as its
// evaluation will read.
class OperandParser {
 public:
  OperandParser(PtxLexer& lexer, Scopes& scopes, const Module& module, Function& function)
      : lexer_(lexer), scopes_(scopes), module_(module), function_(function) {}

  Operand parse_guard();
  void parse_operands(Instruction& instruction);
  void parse_call(Instruction& instruction);

 private:
  Operand parse_scalar(Type type);
  Operand parse_literal(Type type);
  Operand resolve(std::string_view name);
  std::uint64_t parse_offset();
  void parse_list(std::string_view closing, Type type, std::vector<Operand>& operands);
  void parse_address(Instruction& instruction, bool is_global);
  void check_counts(Instruction& instruction) const;

  PtxLexer& lexer_;
  Scopes& scopes_;
  const Module& module_;
  Function& function_;
  std::unordered_map<std::string_view, std::uint32_t> imported_;
};

}  // namespace coalesce::ptx
