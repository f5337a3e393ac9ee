#pragma once

#include <functional>

#include "check/ast/facts.hpp"
#include "check/input/view.hpp"

namespace check {

struct Program;
using ViewReader = std::function<void(const Program&, ViewFacts&)>;

// Parses one view of one file. Errors do not stop it: the facts cover whatever could be read.
ViewFacts parse_view(const ViewRequest& request, const ViewReader& read);

}  // namespace check
