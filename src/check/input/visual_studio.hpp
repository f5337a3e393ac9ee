#pragma once

#include "check/core/outcome.hpp"
#include "check/input/command_line.hpp"

namespace check {

// The commands that Visual Studio would run for a .vcxproj, .sln or .slnx. `configuration` is "Debug|x64",
// "Debug" or empty. What could not be evaluated is added to `unread`. Throws InputError.
std::vector<CompiledFile> read_visual_studio(const std::string& path, const std::string& configuration,
                                             std::vector<Gap>& unread);

}  // namespace check
