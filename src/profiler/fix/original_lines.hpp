#pragma once

#include "analysis/results/fix_outcome.hpp"
#include "common/text_edits.hpp"

namespace coalesce {

// Where the lines of edited files were in the user's own, which are the ones that the report names.
class OriginalLines {
 public:
  // `text_of` gives a file as it is before these edits.
  void follow(const common::TextEdits& edits, const std::function<std::string(const std::string&)>& text_of);

  // In its fix, its places and its sentences.
  void renumber(Attempt& attempt) const;

 private:
  std::uint32_t original(const std::string& file, std::uint32_t line) const;
  void renumber(std::string& sentence) const;

  std::map<std::string, std::vector<std::uint32_t>> lines_;  // of each edited file, from its first line on
};

}  // namespace coalesce
