#pragma once

#include <set>
#include <string>
#include <vector>

#include "check/core/finding.hpp"

namespace check {

// Something that was not analysed.
struct Gap {
  std::string file;
  std::string message;
  std::vector<Remark> errors;
  bool on_request = false;  // of a Windows view that nobody named

  const std::string& cause() const { return errors.empty() ? message : errors.front().message; }
};

// A parse error that cannot change a finding. No rule saw the code around it, so no edit may count on that
// code.
struct UnparsedCode {
  Remark error;
  Location begin;  // of the declaration that holds it; without one, of the text between its neighbours
  Location end;
  auto operator<=>(const UnparsedCode&) const = default;
};

struct Outcome {
  std::vector<RuleInfo> rules;
  std::vector<Finding> findings;
  std::vector<Gap> failures;        // these make the exit status 2
  std::vector<Gap> skipped;         // views that nobody asked for by name
  std::set<UnparsedCode> unparsed;  // in the views where any other parse error is a failure
  std::size_t files = 0;
  std::size_t hidden = 0;  // findings that a comment or the baseline hides
  std::size_t folded = 0;  // notes that are shown only on request
};

}  // namespace check
