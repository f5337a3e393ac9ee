#include <fmt/format.h>

#include <array>
#include <map>

#include "model/ptx/declaration.hpp"
#include "model/ptx/mnemonic.hpp"
#include "model/ptx/module.hpp"
#include "model/ptx/operand_parser.hpp"

namespace coalesce::ptx {
namespace {

constexpr std::size_t deepest_scope = 256;

class FunctionParser {
 public:
  FunctionParser(const Module& module, std::size_t start)
      : lexer_(module.text, start), operands_(lexer_, scopes_, module, function_) {}

  Function parse() && {
    parse_signature();
    lexer_.expect("{");
    scopes_.open();
    while (scopes_.depth() > 0) parse_statement();
    function_.instructions.push_back({.opcode = Opcode::ret});
    for (const Jump& jump : jumps_) resolve(jump);
    function_.register_count = scopes_.register_count();
    return std::move(function_);
  }

 private:
  using Position = std::array<std::uint32_t, 3>;  // file, line, column

  struct Jump {
    std::size_t instruction;
    std::string_view label;
    std::uint32_t scope;
  };

  std::uint32_t next_number() { return static_cast<std::uint32_t>(expect_number(lexer_)); }

  void declare(const Variable& variable) {
    scopes_.declare(variable.name, {.kind = Operand::Kind::variable,
                                    .index = static_cast<std::uint32_t>(function_.variables.size())});
    function_.variables.push_back(variable);
  }

  std::uint32_t parse_parameters() {
    if (!lexer_.accept("(") || lexer_.accept(")")) return 0;
    std::uint32_t count = 0;
    do {
      declare(parse_variable(lexer_));
      ++count;
    } while (lexer_.accept(","));
    lexer_.expect(")");
    return count;
  }

  Dim3 parse_shape() {
    Dim3 shape{next_number()};
    if (lexer_.accept(",")) shape.y = next_number();
    if (lexer_.accept(",")) shape.z = next_number();
    return shape;
  }

  void parse_signature() {
    function_.is_kernel = lexer_.next() == ".entry";
    if (!function_.is_kernel) function_.result_count = parse_parameters();
    function_.name = lexer_.next();
    function_.parameter_count = parse_parameters();
    while (!lexer_.peek().empty() && lexer_.peek() != "{") {
      const auto directive = lexer_.next();
      if (directive == ".reqntid") function_.required_block = parse_shape();
      if (directive == ".maxntid") function_.largest_block = parse_shape();
    }
  }

  void parse_registers() {
    bool is_predicate = false;
    while (lexer_.peek().starts_with('.')) {
      if (lexer_.peek().starts_with(".v")) lexer_.fail("vector registers are not supported");
      is_predicate = lexer_.next().ends_with(".pred");
    }
    do {
      const auto name = lexer_.next();
      if (lexer_.accept("<")) {
        scopes_.declare_registers(name, expect_number(lexer_), is_predicate);
        lexer_.expect(">");
      } else {
        scopes_.declare(name, scopes_.new_register(is_predicate));
      }
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  Position parse_position() { return {next_number(), next_number(), next_number()}; }

  // `inlined_at` names a position, and means the latest .loc that had it.
  void parse_location() {
    const Position position = parse_position();
    Location location{position[0], position[1]};
    while (lexer_.accept(",")) {
      if (lexer_.next() == "inlined_at") {
        const Position caller = parse_position();
        const auto known = latest_location_.find(caller);
        location.inlined_at = known != latest_location_.end() ? known->second : add({caller[0], caller[1]});
      } else {
        lexer_.next();
        if (lexer_.accept("+")) lexer_.next();
      }
    }
    location_ = latest_location_[position] = add(location);
  }

  std::uint32_t add(const Location& location) {
    function_.locations.push_back(location);
    return static_cast<std::uint32_t>(function_.locations.size() - 1);
  }

  void parse_label(std::string_view name) {
    if (lexer_.accept(".branchtargets")) {
      do {
        branch_targets_[name].push_back(lexer_.next());
      } while (lexer_.accept(","));
    } else {
      scopes_.declare(name, {.kind = Operand::Kind::label,
                             .index = static_cast<std::uint32_t>(function_.instructions.size())});
    }
  }

  void parse_jump(Instruction& instruction) {
    if (instruction.opcode == Opcode::brx) {
      instruction.inputs.push_back(operands_.parse_guard());
      lexer_.expect(",");
    }
    jumps_.push_back({function_.instructions.size(), lexer_.next(), scopes_.current()});
    lexer_.expect(";");
  }

  // Leaves one way for lanes to part: a branch.
  void branch_around_next(Operand guard) {
    guard.negated = !guard.negated;
    const auto after = static_cast<std::uint32_t>(function_.instructions.size() + 2);
    function_.instructions.push_back(
        {.opcode = Opcode::bra, .guard = guard, .inputs = {{.kind = Operand::Kind::label, .index = after}}});
  }

  void parse_instruction() {
    const Operand guard = lexer_.accept("@") ? operands_.parse_guard() : Operand{};
    if (lexer_.peek().empty()) lexer_.fail("truncated: expected an instruction");
    const auto word = lexer_.next();
    if (lexer_.accept(":")) return parse_label(word);

    Instruction instruction = decode_mnemonic(word);
    if (instruction.opcode == Opcode::bra) {
      instruction.guard = guard;
    } else if (guard.is_register()) {
      branch_around_next(guard);
    }
    instruction.location = location_;
    if (instruction.opcode == Opcode::bra || instruction.opcode == Opcode::brx) {
      parse_jump(instruction);
    } else if (instruction.opcode == Opcode::call) {
      operands_.parse_call(instruction);
    } else {
      operands_.parse_operands(instruction);
    }
    function_.instructions.push_back(std::move(instruction));
  }

  void parse_statement() {
    const auto token = lexer_.peek();
    if (lexer_.accept("{")) {
      if (scopes_.depth() == deepest_scope) lexer_.fail("braces are nested too deeply");
      scopes_.open();
    } else if (lexer_.accept("}")) {
      scopes_.close();
    } else if (!token.starts_with('.') && token != ";") {
      parse_instruction();
    } else if (lexer_.accept(".loc")) {
      parse_location();
    } else if (token == ".reg" || token.starts_with(".reg.")) {
      parse_registers();
    } else if (starts_variable(token)) {
      for (const Variable& variable : parse_variable_statement(lexer_)) declare(variable);
    } else if (token == ".file") {
      lexer_.skip_line();
    } else {
      lexer_.skip_statement();
    }
  }

  void resolve(const Jump& jump) {
    Instruction& instruction = function_.instructions[jump.instruction];
    const auto add_target = [&](std::string_view label) {
      const auto target = scopes_.find(label, jump.scope);
      if (!target || target->kind != Operand::Kind::label) {
        lexer_.fail(fmt::format("the function before this has no label {}", label.substr(0, 40)));
      }
      instruction.inputs.push_back(*target);
    };
    const auto table = branch_targets_.find(jump.label);
    if (instruction.opcode == Opcode::bra || table == branch_targets_.end()) return add_target(jump.label);
    for (const auto label : table->second) add_target(label);
  }

  PtxLexer lexer_;
  Scopes scopes_;
  Function function_;
  OperandParser operands_;
  std::vector<Jump> jumps_;
  std::map<std::string_view, std::vector<std::string_view>> branch_targets_;
  std::map<Position, std::uint32_t> latest_location_;
  std::uint32_t location_ = no_index;
};

}  // namespace

Function parse_function(const Module& module, std::string_view name) {
  return FunctionParser(module, module.definitions.at(name)).parse();
}

}  // namespace coalesce::ptx
