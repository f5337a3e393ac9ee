#pragma once

#include <elfutils/libdwfl.h>

#include <filesystem>
#include <memory>
#include <vector>

namespace coalesce {

// The DWARF of an executable, library, object or archive.
class DwarfFile {
 public:
  explicit DwarfFile(const std::filesystem::path& path);

  // One, or one for each member of an archive that has any. None if the file is unreadable.
  const std::vector<Dwarf*>& parts() const { return parts_; }

 private:
  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session_;
  std::vector<Dwarf*> parts_;
};

}  // namespace coalesce
