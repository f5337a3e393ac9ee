#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "report/formats.hpp"

namespace coalesce {

// A file named by -o.
class OutputFile {
 public:
  // Expands the placeholders and tries the place out, so that a long run does not end in a failed write.
  // Throws InputError with the cause.
  explicit OutputFile(const std::string& pattern, std::span<const Format> known = formats);

  // Replaces the file whole, or leaves it as it was, says why and returns false.
  bool write(std::string_view content) const;

  const std::filesystem::path& path() const { return path_; }
  Format format() const { return format_; }

 private:
  std::filesystem::path path_;
  Format format_;
};

}  // namespace coalesce
