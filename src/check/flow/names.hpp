#pragma once

#include <compare>
#include <string>

namespace check {

// Bytes of a file. Without a file, it is all of every file.
struct Region {
  std::string file;
  std::size_t begin = 0;
  std::size_t end = std::string::npos;

  bool covers(const std::string& other, std::size_t offset) const {
    return file.empty() || (file == other && begin <= offset && offset <= end);
  }
  auto operator<=>(const Region&) const = default;
};

// A word of the source, and where it has the meaning in question.
struct Name {
  std::string word;
  Region scope;

  auto operator<=>(const Name&) const = default;
};

}  // namespace check
