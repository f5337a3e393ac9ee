#pragma once

#include <string>
#include <vector>

namespace check {

bool has_drive_letter(std::string_view path);

// Where the folders of the machine that wrote a compile_commands.json are on this one.
class PathMap {
 public:
  // Reads "C:/work=/home/me/work". Throws InputError.
  void add(std::string_view mapping);
  // If `file` has a drive letter and is not here, takes the first of `folders` that holds an end of its path,
  // and the longest such end.
  void learn_from(const std::string& file, const std::vector<std::string>& folders);
  // With forward slashes if it has a drive letter. A path that no mapping covers stays as it is.
  std::string local(const std::string& path) const;

 private:
  std::vector<std::pair<std::string, std::string>> folders_;  // theirs and ours, the longest first
};

}  // namespace check
