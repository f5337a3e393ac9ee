#pragma once

#include <filesystem>
#include <functional>

#include "common/descriptor.hpp"
#include "recording/recording.hpp"

namespace coalesce {

using NoteSink = std::function<void(const Note&)>;

// Collectors may connect from then on, and wait their turn.
common::Descriptor listen_in(const std::filesystem::path& session);

// Counts the launches that collectors ask for, until the other end of `until_closed` is closed.
void serve_collectors(const common::Descriptor& listener, int until_closed, const NoteSink& say);

}  // namespace coalesce
