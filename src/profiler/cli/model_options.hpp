#pragma once

#include "model/settings.hpp"

namespace CLI {
class App;
}

namespace coalesce {

// Adds --block, --grid, --arg, --gpu and --step-limit.
void add_model_options(CLI::App& app, ModelSettings& settings);

}  // namespace coalesce
