// The parts of arch-feature that parse a file again for other targets. That costs time only when something is
// wrong, and it needs no list of intrinsics: the installed toolkit's headers are the list.
#pragma once

#include <vector>

#include "check/views/unit_views.hpp"

namespace check {

struct ExplainedErrors {
  std::vector<Finding> findings;
  std::vector<ParseError> remaining;
};

// A parse error that goes away when the toolkit's headers see a newer target is a missing feature.
ExplainedErrors explain_errors(UnitViews& views, const View& device);

// Kernels that do nothing in any of the `built` device views, but would for another target.
std::vector<Finding> find_empty_kernels(UnitViews& views, const std::vector<View>& built,
                                        const ViewFacts& host);

}  // namespace check
