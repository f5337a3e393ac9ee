#pragma once

#include "check/input/view.hpp"

namespace check {

// The includes of the toolkit's and the system's headers that a file starts with, also through the start of
// its own headers, up to the last one of the C++ library, Thrust, CUB or libcu++. Nothing of the user's comes
// before them, so they can be parsed on their own.
std::string leading_includes(const ViewRequest& request);

}  // namespace check
