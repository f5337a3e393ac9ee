#pragma once

#include <optional>

#include "binary/machine_accesses.hpp"
#include "model/evaluate/linked_kernel.hpp"

namespace coalesce::model {

constexpr const char* changed_by_ptxas =
    "ptxas changed the kernel's accesses in a way that the model cannot follow";

// Decides what ptxas made of each access: the rewrites are tried until the widths agree with the machine
// code's. Where none do, or there is no machine code, the accesses in question are marked unknown.
void lower_accesses(LinkedKernel& kernel, const std::optional<AccessWidths>& machine);

}  // namespace coalesce::model
