// Other programs of the repository may include the header that an edit changes. The build has no commands for
// them, so they are read with those of a file that it does compile.
#pragma once

#include <functional>

#include "check/fixes/planner.hpp"

namespace check {

using Prover = std::function<std::vector<ProvedEdits>(const std::vector<Request>&, const std::vector<Unit>&)>;

// Asks again for the edits to layouts that only such files stood in the way of.
void retry_with_siblings(const std::vector<Request>& requests, const std::vector<Unit>& units,
                         std::vector<ProvedEdits>& proved, const Prover& prove);

}  // namespace check
