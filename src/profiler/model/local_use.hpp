#pragma once

#include "model/evaluate/linked_kernel.hpp"
#include "recording/access_profile.hpp"

namespace coalesce::model {

// Says why an access to local memory is there, from the instructions that make its address and its value.
void add_local_use(const LinkedAccess& access, Instruction& instruction);

}  // namespace coalesce::model
