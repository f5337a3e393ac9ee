#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace coalesce {

// The repository around the current folder; without one, the folder that holds both it and these sources.
std::filesystem::path project_root(const std::set<std::string>& sources);

// Why a file is not the user's to edit; empty if it is.
std::string why_not_own(const std::filesystem::path& file, const std::filesystem::path& root);

}  // namespace coalesce
