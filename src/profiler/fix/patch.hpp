#pragma once

#include <filesystem>
#include <string>

#include "fix/source_journal.hpp"

namespace coalesce {

// For `git apply` or `patch -p1` in `root`.
std::string patch_of(const common::TextEdits& edits, const SourceJournal& sources,
                     const std::filesystem::path& root);

}  // namespace coalesce
