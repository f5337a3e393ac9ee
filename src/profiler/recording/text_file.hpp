#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace coalesce {

// A file or pipe as UTF-8 without a byte order mark; one that starts with UTF-16's is converted. Throws
// std::runtime_error with the cause alone, for the caller to name the file.
std::string read_text_file(const std::filesystem::path& file, std::size_t most_mebibytes);

}  // namespace coalesce
