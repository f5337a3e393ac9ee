#pragma once

#include <array>
#include <compare>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace check {

// Wrong usage or unreadable input. The message names the cause.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Rule { by_value_param, layout_mismatch, under_aligned, misaligned_cast, arch_feature };
enum class Severity { note, warning, error };

struct RuleInfo {
  Rule rule;
  std::string_view name;
  std::string_view summary;
};

inline constexpr std::array<RuleInfo, 5> all_rules{{
    {Rule::by_value_param, "by-value-param", "An aligned parameter that MSVC refuses with C2719"},
    {Rule::layout_mismatch, "layout-mismatch", "A type that host and device lay out differently"},
    {Rule::under_aligned, "under-aligned", "A struct that alignment alone would move in fewer accesses"},
    {Rule::misaligned_cast, "misaligned-cast", "A widening pointer cast of a misaligned address"},
    {Rule::arch_feature, "arch-feature", "Device code that a target being built cannot run"},
}};

std::string_view name_of(Rule rule);
std::string_view name_of(Severity severity);
std::optional<Rule> rule_named(std::string_view name);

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

struct Finding {
  Rule rule;
  Severity severity;
  Location where;
  std::string message;
  std::vector<Remark> notes;
  std::string layouts;  // a table, for layout-mismatch
  std::string repair;   // key of the Repair that would remove it
};

// Sorts by place, and keeps the most severe finding of each rule at each place.
void remove_repeats(std::vector<Finding>& findings);

}  // namespace check
