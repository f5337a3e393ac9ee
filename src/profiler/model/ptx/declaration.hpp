#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "binary/ptx_lexer.hpp"
#include "model/ptx/function.hpp"

namespace coalesce::ptx {

// An integer in any of PTX's bases, or a float's bits (0f3F800000).
std::optional<std::uint64_t> parse_number(std::string_view word);
std::uint64_t expect_number(PtxLexer& lexer);

bool starts_variable(std::string_view token);

// Reads `.global .align 4 .b8 name[16]` and stops before the initialiser, comma or semicolon.
Variable parse_variable(PtxLexer& lexer);

// Reads a whole statement, which may declare several variables. Initialisers are dropped, since the host
// can overwrite them.
std::vector<Variable> parse_variable_statement(PtxLexer& lexer);

}  // namespace coalesce::ptx
