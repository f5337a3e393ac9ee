#pragma once

#include <filesystem>
#include <string_view>

namespace coalesce {

// A file's bytes, paged in as they are read. Throws InputError.
class MappedFile {
 public:
  enum class IfEmpty { refuse, accept };

  explicit MappedFile(const std::filesystem::path& path, IfEmpty if_empty = IfEmpty::refuse);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }

 private:
  void* start_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace coalesce
