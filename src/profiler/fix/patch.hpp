#pragma once

#include <filesystem>
#include <string>

#include "fix/source_journal.hpp"

namespace coalesce {

// Of the kept edits, for `git apply` or `patch -p1` in `root`.
std::string patch_of(const SourceJournal& sources, const std::filesystem::path& root);

}  // namespace coalesce
