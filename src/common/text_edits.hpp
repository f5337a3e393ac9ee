#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

namespace common {

// In bytes of the unedited file, so that its encoding and line ends stay.
struct TextEdit {
  std::string file;
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string text;

  auto operator<=>(const TextEdit&) const = default;
};

using TextEdits = std::set<TextEdit>;

// Whether they would change the same bytes in different ways.
bool clash(const TextEdits& first, const TextEdits& second);

// The new text of each file that they touch.
std::map<std::string, std::string> edited_texts(
    const TextEdits& edits, const std::function<std::string(const std::string& file)>& original);

}  // namespace common
