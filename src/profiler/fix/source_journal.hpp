#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/descriptor.hpp"

namespace coalesce {

// Byte for byte. Both throw std::system_error.
std::string read_bytes(const std::filesystem::path& file);
// In one step and on the disk when it returns. The file keeps its permissions.
void write_bytes(const std::filesystem::path& file, const std::string& bytes);

// The only writer of the user's files. Before a file changes, a folder gets what it held and what it will
// hold, so that any later start can tell our edit from the user's and undo ours.
class SourceJournal {
 public:
  // Throws InputError if another process is using the folder.
  explicit SourceJournal(std::filesystem::path folder);
  ~SourceJournal();
  SourceJournal(const SourceJournal&) = delete;
  SourceJournal& operator=(const SourceJournal&) = delete;

  // `includers` are touched whenever it changes, for builds that do not track headers.
  void enrol(const std::string& file, const std::set<std::string>& includers);
  const std::string& original(const std::string& file) const { return files_.at(file).original; }

  // Enrolled files that are not named get their original text. Returns whether any file changed. Throws
  // FixStopped, before writing, if somebody else has changed one.
  bool write(const std::map<std::string, std::string>& texts);

  struct Restored {
    std::vector<std::string> files;
    std::map<std::string, std::string> left_alone;  // changed by the user; with where its original now lies
  };
  // Undoes what the folder records, whichever process wrote it, and empties it.
  Restored restore();

  // Leaves the files as they are for good.
  void forget();

 private:
  struct File {
    std::filesystem::path entry;
    std::string original;
    std::string current;
    std::set<std::string> includers;
  };

  void save(const std::string& name, const File& file, const std::string& text);

  std::filesystem::path folder_;
  common::Descriptor lock_;
  std::map<std::string, File> files_;
  std::size_t versions_ = 0;
};

}  // namespace coalesce
