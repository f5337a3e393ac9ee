#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "recording/recording.hpp"

namespace coalesce {

// Copies into the recording the lines that waste sectors, and no more of the source than that. A file counts
// as changed if its size is not the compiled one or, where that is unknown, if it is newer than `program`.
void add_source_text(Recording& recording, const std::map<std::string, std::uint64_t>& compiled_sizes,
                     const std::filesystem::path& program);

}  // namespace coalesce
