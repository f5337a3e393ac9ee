#pragma once

#include <map>
#include <string>

namespace check {

// Finds files as Windows would, whatever the slashes and the letter case.
class WindowsPaths {
 public:
  // The path as the disk spells it, as far as it exists. A relative path starts from `directory`.
  std::string find(std::string path, const std::string& directory = "");

 private:
  std::map<std::string, std::map<std::string, std::string>> listings_;  // by folder, and then by lower case
};

}  // namespace check
