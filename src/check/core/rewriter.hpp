#pragma once

#include <map>
#include <string>

#include "check/core/finding.hpp"
#include "check/core/repair.hpp"

namespace check {

// Why a finding's repair cannot be made; empty if it can, or if it has none.
std::string obstacle_to(const Finding& finding, const Repairs& repairs);

// Edits files byte for byte, and remembers what they held.
class Rewriter {
 public:
  // Takes all of these edits, or none if one of them overlaps an edit that was taken before.
  bool add(const std::set<Edit>& edits);
  // Makes the edits taken since the last call. Throws InputError.
  void write();
  void undo();
  std::size_t files_changed() const { return originals_.size(); }

 private:
  std::map<std::string, clang::tooling::Replacements> pending_;
  std::map<std::string, std::string> originals_;
};

}  // namespace check
