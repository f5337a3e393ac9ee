#pragma once

#include <set>

#include "check/core/outcome.hpp"
#include "check/output/layout_table.hpp"
#include "check/views/facts.hpp"
#include "check/views/view.hpp"

namespace check {

struct Settings {
  Toolchain toolchain;
  std::set<Msvc> compilers;  // named by --msvc
  bool plan_repairs = false;
  unsigned jobs = 1;
};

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
