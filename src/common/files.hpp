#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

// Whole files, byte for byte. Each function throws std::system_error, whose message names the file.
namespace common {

std::string read_bytes(const std::filesystem::path& file);

// Replaces the file in one step, so that it never holds a part of the text. It keeps its permissions, a link
// is written through, and a pipe or a device is written into.
void write_bytes(const std::filesystem::path& file, std::string_view bytes);

// Replaces none of the files unless the new text of each is safely on the disk.
void write_bytes(const std::map<std::string, std::string>& texts);

// Fails as `write_bytes` would, and changes nothing.
void try_writing(const std::filesystem::path& file);

// Removes what a process that was killed while it wrote this file has left beside it.
void remove_drafts_of(const std::filesystem::path& file);

}  // namespace common
