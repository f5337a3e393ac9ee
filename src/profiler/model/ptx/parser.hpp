#pragma once

#include <string_view>

#include "model/ptx/function.hpp"
#include "model/ptx/module.hpp"

namespace coalesce::ptx {

// Parses one of the module's definitions. Throws InputError, naming the line.
Function parse_function(const Module& module, std::string_view name);

}  // namespace coalesce::ptx
