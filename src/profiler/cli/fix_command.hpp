#pragma once

#include <CLI/CLI.hpp>

#include "cli/options.hpp"

namespace coalesce {

constexpr const char* fix_option_group = "With fix";

void add_fix_options(CLI::App& app, FixOptions& fix);

// Returns the exit status.
int run_fix(const Options& options);

}  // namespace coalesce
