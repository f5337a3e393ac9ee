#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>

// Whose file something is. Reports, findings and edits all go by these answers.
namespace common {

// A header of the system, the toolkit or a well-known library. No advice asks the user to change it.
bool is_library_file(std::string_view path);

// A library's file, or one that a project keeps with the code of others, as in third_party/. Folders that it
// shares with `own_place` do not count, so that a project may itself lie in a folder of such a name.
bool is_others_file(std::string_view path, std::string_view own_place);

// The top of the Git repository that holds the folder.
std::optional<std::filesystem::path> repository_of(const std::filesystem::path& folder);

// The repository of these sources, or without one, the folder that holds them and the current folder.
std::filesystem::path project_root(const std::set<std::string>& sources);

// Whether the folder holds what a build has made, or another project's repository.
bool is_made_elsewhere(const std::filesystem::path& folder);

// Empty if the file is the user's own, and may be replaced.
std::string why_not_editable(const std::filesystem::path& file, const std::filesystem::path& root);

}  // namespace common
