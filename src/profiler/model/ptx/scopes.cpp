#include "model/ptx/scopes.hpp"

#include "model/ptx/declaration.hpp"

namespace coalesce::ptx {

void Scopes::open() {
  scopes_.push_back({.parent = current_, .depth = depth() + 1});
  current_ = static_cast<std::uint32_t>(scopes_.size() - 1);
}

void Scopes::close() { current_ = scopes_[current_].parent; }

Operand Scopes::new_register(bool is_predicate) {
  return {.kind = Operand::Kind::reg, .is_predicate = is_predicate, .index = register_count_++};
}

void Scopes::declare_registers(std::string_view prefix, std::uint64_t count, bool is_predicate) {
  scopes_[current_].ranges[prefix] = {count, is_predicate};
}

void Scopes::declare(std::string_view name, Operand meaning) { scopes_[current_].names[name] = meaning; }

std::optional<Operand> Scopes::find(std::string_view name, std::uint32_t scope) {
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  const std::uint64_t number = parse_number(name.substr(digits)).value_or(UINT64_MAX);
  for (; scope != no_index; scope = scopes_[scope].parent) {
    Scope& here = scopes_[scope];
    const auto range = here.ranges.find(name.substr(0, digits));
    if (range != here.ranges.end() && number < range->second.count) {
      const auto [entry, is_new] = range->second.used.try_emplace(number);
      if (is_new) entry->second = new_register(range->second.is_predicate);
      return entry->second;
    }
    if (const auto found = here.names.find(name); found != here.names.end()) return found->second;
  }
  return std::nullopt;
}

}  // namespace coalesce::ptx
