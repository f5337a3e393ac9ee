#pragma once

#include "check/core/layout_table.hpp"
#include "check/rules/rule.hpp"

namespace check {

using Rules = std::vector<const Rule*>;

struct UnitResult {
  Outcome outcome;
  std::vector<std::string> views;  // those that were parsed
  RuleData for_other_files;
};

// Parses the views of a file that can differ, and applies the rules.
UnitResult check_unit(const Unit& unit, const Settings& settings, const Rules& rules);

// Adds findings under a rule's name.
void add_findings(Findings& all, const Rule& rule, const Findings& found);

// The type in Settings::layout_of under every view of a file. Throws InputError if the file cannot be parsed.
std::vector<ViewedLayout> view_layouts(const Unit& unit, const Settings& settings);

}  // namespace check
