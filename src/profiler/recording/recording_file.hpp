#pragma once

#include <filesystem>

#include "recording/recording.hpp"

namespace coalesce {

constexpr int schema_version = 1;

// Reads the recording in a saved .json file. Throws InputError with the cause.
Recording load_recording(const std::filesystem::path& file);

}  // namespace coalesce
