#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace coalesce {

// --help for an app's options, in 80 columns and in the form that help2man makes the manual page from.
std::string help_text(const CLI::App& app);

}  // namespace coalesce
