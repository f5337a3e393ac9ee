#pragma once

#include <optional>

#include "recording/recording.hpp"
#include "recording/session.hpp"
#include "session/child_process.hpp"

namespace coalesce {

// The variables that load an engine into a program. Adds a note if this installation lacks the engine.
Environment injection_environment(const EngineLibraries& engine, const std::filesystem::path& session,
                                  std::vector<Note>& notes);

bool has_engine(const EngineLibraries& engine);

// Why the default engine would not work here: no driver, no GPU, or counters that are denied or busy.
std::optional<Note> find_obstacle();

}  // namespace coalesce
