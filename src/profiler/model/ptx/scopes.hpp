#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/ptx/instruction.hpp"

namespace coalesce::ptx {

// The names inside one function. Inline assembly reuses names and labels, each time in braces of its own.
class Scopes {
 public:
  Scopes() : scopes_(1) {}

  void open();
  void close();
  std::size_t depth() const { return scopes_[current_].depth; }
  std::uint32_t current() const { return current_; }

  Operand new_register(bool is_predicate);
  void declare_registers(std::string_view prefix, std::uint64_t count, bool is_predicate);  // %r<100>
  void declare(std::string_view name, Operand meaning);

  // Registers of a range are numbered as they are first used, so that a huge range costs nothing.
  std::optional<Operand> find(std::string_view name, std::uint32_t scope);
  std::uint32_t register_count() const { return register_count_; }

 private:
  struct Range {
    std::uint64_t count = 0;
    bool is_predicate = false;
    std::unordered_map<std::uint64_t, Operand> used;
  };

  struct Scope {
    std::uint32_t parent = no_index;
    std::size_t depth = 0;
    std::unordered_map<std::string_view, Operand> names;
    std::unordered_map<std::string_view, Range> ranges;
  };

  std::vector<Scope> scopes_;
  std::uint32_t current_ = 0;
  std::uint32_t register_count_ = 0;
};

}  // namespace coalesce::ptx
