#pragma once

#include <string>

#include "check/core/outcome.hpp"

namespace check {

enum class DiagnosticStyle {
  gcc,   // file:line:column:
  msvc,  // file(line,column):
};

// Without `all_notes`, it gives only the first harmless parse error of each file.
std::string text_report(const Outcome& outcome, DiagnosticStyle style, bool all_notes);
std::string json_report(const Outcome& outcome);
std::string sarif_report(const Outcome& outcome);
// The text report, after commands that make GitHub Actions show each finding on the pull request.
std::string github_report(const Outcome& outcome, bool all_notes);

inline constexpr const char* unparsed_prefix = "not parsed, but no rule depends on it";

// "1 file", "2 files"
std::string counted(std::size_t count, const std::string& noun);

}  // namespace check
