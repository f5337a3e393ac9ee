#pragma once

#include "check/output/layout_table.hpp"
#include "check/views/unit_views.hpp"

namespace check {

struct UnitResult {
  Outcome outcome;
  Repairs repairs;
  std::vector<std::string> views;  // those that were parsed

  // The first view's records, for comparing files that are compiled with different packing.
  View main_view;
  Layouts layouts;
  GpuTypes gpu_types;
};

// Parses the views of a file that can differ, and applies every rule.
UnitResult check_unit(const Unit& unit, const Settings& settings);

// A type under every view of a file. Throws InputError if the file cannot be parsed.
std::vector<ViewedLayout> view_layouts(const Unit& unit, const Settings& settings, const std::string& type);

}  // namespace check
