#pragma once

#include <CLI/CLI.hpp>

#include "session/record.hpp"

namespace coalesce {

// Adds --engine, and the options that choose which launches to sample.
void add_run_options(CLI::App& app, RunOptions& run);

// Adds --block, --grid, --arg, --gpu and --step-limit.
void add_model_options(CLI::App& app, ModelSettings& settings);

// A whole number of at least `least`; if that is positive, "all" is the largest. Throws InputError.
std::uint64_t parse_count(const std::string& option, const std::string& text, std::uint64_t least);

}  // namespace coalesce
