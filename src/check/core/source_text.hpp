#pragma once

#include <llvm/ADT/StringRef.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "check/core/finding.hpp"

namespace check {

// These throw InputError. Writing replaces the file in one step and keeps its permissions.
std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view bytes);

// Absolute, with links resolved and forward slashes. A relative path starts from `directory`, or from here.
std::string full_path(const std::string& path, const std::string& directory = "");
// Relative to the current directory when it lies inside it.
std::string display_path(const std::string& path);
// Such as "app.cu:12".
std::string line_of(const Location& place);
std::string folder_of(std::string_view path);
bool is_inside(std::string_view path, std::string_view directory);

// Without byte order mark, and with UTF-16 turned into UTF-8.
std::string decoded(llvm::StringRef bytes);
bool is_utf16(llvm::StringRef bytes);
// Invalid bytes (GBK, Latin-1) become U+FFFD.
std::string as_utf8(std::string_view bytes);

// The number in the pattern's last group; 0 if it does not match.
unsigned number_matching(llvm::StringRef pattern, llvm::StringRef text);

// Lines of source files, each file read once, without byte order mark or line ends.
class SourceText {
 public:
  const std::vector<std::string>& lines(const std::string& file);
  std::string_view line(const std::string& file, unsigned number);

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace check
