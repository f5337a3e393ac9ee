#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "model/ptx/instruction.hpp"
#include "recording/launch.hpp"

namespace coalesce::ptx {

struct Variable {
  std::string_view name;
  Space space = Space::global;
  Type type;
  std::uint64_t bytes = 0;
  std::uint64_t alignment = 1;
  bool is_array = false;
  bool is_pointer = false;  // a parameter marked .ptr
};

struct Location {
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  std::uint32_t inlined_at = no_index;  // an earlier location
};

// A kernel or device function, as views into its module's text.
struct Function {
  std::string_view name;
  bool is_kernel = false;
  // The results, then the parameters, then whatever else the body names.
  std::vector<Variable> variables;
  std::uint32_t result_count = 0;
  std::uint32_t parameter_count = 0;
  std::optional<Dim3> required_block;  // .reqntid
  std::optional<Dim3> largest_block;   // .maxntid
  std::uint32_t register_count = 0;
  std::vector<Instruction> instructions;  // the last is always an unguarded `ret`
  std::vector<Location> locations;
};

}  // namespace coalesce::ptx
