#include "common/text_edits.hpp"

#include <ranges>

namespace common {
namespace {

bool adds_whole_lines(const TextEdit& edit) {
  return edit.text.find('\n') != std::string::npos || edit.text.ends_with(';');
}

bool collide(const TextEdit& a, const TextEdit& b) {
  if (a.file != b.file || a == b) return false;
  // Of two alignas on one template, nvcc and GCC heed only the last.
  if (a.offset == b.offset && a.length + b.length == 0) return !adds_whole_lines(a) && !adds_whole_lines(b);
  return a.offset < b.offset + b.length && b.offset < a.offset + a.length;
}

}  // namespace

bool clash(const TextEdits& first, const TextEdits& second) {
  for (const TextEdit& a : first) {
    for (const TextEdit& b : second) {
      if (collide(a, b)) return true;
    }
  }
  return false;
}

std::map<std::string, std::string> edited_texts(
    const TextEdits& edits, const std::function<std::string(const std::string& file)>& original) {
  std::map<std::string, std::string> texts;
  // From the end, so that the offsets still hold.
  for (const TextEdit& edit : std::views::reverse(edits)) {
    if (!texts.contains(edit.file)) texts[edit.file] = original(edit.file);
    texts[edit.file].replace(edit.offset, edit.length, edit.text);
  }
  return texts;
}

}  // namespace common
