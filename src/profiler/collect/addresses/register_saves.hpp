#pragma once

#include <map>

#include "binary/cubin.hpp"
#include "recording/access_profile.hpp"

namespace coalesce {

using RegisterSaves = std::map<std::string, std::vector<Instruction>>;  // by kernel

// Each virtual call saves and restores dozens of registers. In a loop, patching those would make a launch of
// a second take minutes, so for such kernels they are read from the machine code instead, without counts.
RegisterSaves saves_around_virtual_calls(const Cubin& cubin);

}  // namespace coalesce
