#pragma once

#include <array>
#include <compare>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/fixes.hpp"

namespace check {

// Wrong usage or unreadable input. The message names the cause.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Severity { note, warning, error };
inline std::string_view name_of(Severity severity) {
  return std::array{"note", "warning", "error"}.at(static_cast<std::size_t>(severity));
}

struct RuleInfo {
  std::string_view name;
  std::string_view summary;
  std::string_view description;  // whole sentences, as is the next
  std::string_view remedy;
};

struct Location {
  std::string file;  // absolute, with links resolved
  unsigned line = 0;
  unsigned column = 0;  // in bytes, from 1
  auto operator<=>(const Location&) const = default;
};

// A message about a place: a note on a finding, or a parse error.
struct Remark {
  Location where;
  std::string message;
  auto operator<=>(const Remark&) const = default;
};

// A parameter that is to become a reference to const.
struct ByReference {
  std::string name;    // of the function, without its scope
  std::string symbol;  // that tells it from its overloads
  unsigned parameter = 0;
};

using Repair = std::variant<ByReference, common::Align>;

struct Finding {
  Severity severity;
  Location where;
  std::string message;
  std::vector<Remark> notes;
  std::string layouts;           // a table, for layout-mismatch
  std::optional<Repair> repair;  // that would remove it
  bool on_request = false;       // a note that few users want
  std::string_view rule;         // filled in by the driver
};

}  // namespace check
