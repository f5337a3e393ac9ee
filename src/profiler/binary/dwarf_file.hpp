#pragma once

#include <elfutils/libdw.h>

#include <filesystem>
#include <vector>

namespace coalesce {

// The DWARF of an executable, library, object or archive.
class DwarfFile {
 public:
  explicit DwarfFile(const std::filesystem::path& path);
  DwarfFile(const DwarfFile&) = delete;
  DwarfFile& operator=(const DwarfFile&) = delete;
  ~DwarfFile();

  // One, or one for each member of an archive that has any. None if the file is unreadable.
  const std::vector<Dwarf*>& parts() const { return parts_; }

 private:
  void add(Elf* elf);

  int descriptor_;
  std::vector<Elf*> images_;  // an archive comes before its members
  std::vector<Dwarf*> parts_;
};

}  // namespace coalesce
