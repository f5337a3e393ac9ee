#pragma once

#include <optional>
#include <set>
#include <string>

#include "check/input/toolchain.hpp"
#include "check/input/units.hpp"
#include "check/output/report.hpp"

namespace check {

struct Options {
  Inputs inputs;
  ToolchainPaths paths;
  std::set<Msvc> compilers;
  std::vector<std::string> disabled;
  std::string format = "text";
  DiagnosticStyle style = DiagnosticStyle::gcc;
  std::string baseline;
  std::string new_baseline;
  std::string layout_of;
  std::string edit_request;
  unsigned jobs = 1;
  bool fix = false;
  bool warnings_as_errors = false;
  bool verbose = false;
  bool all_notes = false;
};

// Empty after printing --help or --version. Throws InputError.
std::optional<Options> parse_options(int argc, const char* const* argv);

}  // namespace check
