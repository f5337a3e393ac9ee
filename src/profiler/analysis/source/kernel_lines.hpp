#pragma once

#include "analysis/source/words.hpp"
#include "recording/access_profile.hpp"

namespace coalesce {

struct KernelLine {
  SourceLocation source;
  Words words;
  bool is_in_loop = false;  // of its own function, or of one that calls it
  bool is_one_case =
      false;  // of a switch or of a chain of `else if`, with no counted access to show that it ran
};

// Of the functions that make a launch's accesses, and of the device functions that those call, as far as they
// are at hand. `source` must outlive them.
std::vector<KernelLine> lines_of_kernel(const SourceLines& source, const AccessProfile& profile);

}  // namespace coalesce
