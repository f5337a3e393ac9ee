#pragma once

#include <string>

#include "check/core/outcome.hpp"

namespace check {

enum class DiagnosticStyle {
  gcc,   // file:line:column:
  msvc,  // file(line,column):
};

std::string text_report(const Outcome& outcome, DiagnosticStyle style);
std::string json_report(const Outcome& outcome);
std::string sarif_report(const Outcome& outcome);

// "1 file", "2 files"
std::string counted(std::size_t count, const std::string& noun);

}  // namespace check
