#pragma once

#include "check/cli/options.hpp"

namespace check {

enum ExitStatus { no_errors = 0, errors_found = 1, not_analysed = 2 };

// Does what the options say and prints the report. Throws InputError.
ExitStatus run(const Options& options, const Toolchain& toolchain);

}  // namespace check
