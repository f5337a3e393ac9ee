#pragma once

#include "check/views/facts.hpp"
#include "check/views/view.hpp"

namespace check {

// Parses one view of one file. Errors do not stop it: the facts cover whatever could be read.
ViewFacts parse_view(const ViewRequest& request);

}  // namespace check
