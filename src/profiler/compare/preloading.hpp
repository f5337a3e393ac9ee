#pragma once

#include <filesystem>

#include "common/process.hpp"

namespace coalesce {

// What makes every process of a command load this one of our libraries. `folder` may get a link to it, and
// must outlive the command.
common::Environment preloading(const char* library_name, const std::filesystem::path& folder);

// Our own value of an environment variable, with something added.
std::string variable_with(const char* name, const std::string& added);

}  // namespace coalesce
