#pragma once

#include <map>
#include <string>
#include <vector>

#include "check/core/finding.hpp"
#include "check/core/repair.hpp"

namespace check {

// Why a finding's repair cannot be made; empty if it can, or if it has none.
std::string obstacle_to(const Finding& finding, const Repairs& repairs);

// Edits files byte for byte, and remembers what they held.
class FileEditor {
 public:
  // Makes the repairs of the errors and warnings among `findings`, and returns how many. Throws InputError.
  std::size_t apply(const std::vector<Finding>& findings, const Repairs& repairs);
  void undo();
  std::size_t files_changed() const { return originals_.size(); }

 private:
  std::map<std::string, std::string> originals_;
};

}  // namespace check
