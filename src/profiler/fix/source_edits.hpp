#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "fix/source_journal.hpp"

namespace coalesce {

// In bytes of the original file.
struct SourceEdit {
  std::string file;
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string text;

  auto operator<=>(const SourceEdit&) const = default;
};

using SourceEdits = std::set<SourceEdit>;

// Whether they would change the same bytes in different ways.
bool clash(const SourceEdits& first, const SourceEdits& second);

// The new text of each file that they touch.
std::map<std::string, std::string> edited_texts(const SourceEdits& edits, const SourceJournal& sources);

// For `git apply` or `patch -p1` in `root`.
std::string patch_of(const SourceEdits& edits, const SourceJournal& sources,
                     const std::filesystem::path& root);

}  // namespace coalesce
