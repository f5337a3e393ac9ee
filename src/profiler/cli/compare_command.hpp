#pragma once

#include <CLI/CLI.hpp>

#include "cli/options.hpp"

namespace coalesce {

constexpr const char* compare_option_group = "With compare";

void add_compare_options(CLI::App& app, CompareOptions& compare);

// Returns the exit status.
int run_compare(const Options& options);

}  // namespace coalesce
