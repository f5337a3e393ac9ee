#pragma once

#include <filesystem>
#include <optional>
#include <string>

// How the checker learns the project's files and flags when -p does not say.
namespace coalesce {

// The compile_commands.json in the program's folder or one above it, up to the current one.
std::optional<std::filesystem::path> database_near(const std::filesystem::path& program);

// A compile_commands.json of the compilers' command lines in this text; none if there are none.
std::optional<std::string> database_from(const std::string& commands_and_log);

}  // namespace coalesce
