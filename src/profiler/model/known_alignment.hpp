#pragma once

#include <vector>

#include "model/ptx/function.hpp"

namespace coalesce::model {

// For each register, how many of its lowest bits a compiler can prove to be zero. A shared array counts as
// aligned for any access, since ptxas places it.
std::vector<unsigned> known_zero_bits(const ptx::Function& function);

}  // namespace coalesce::model
