#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compare/file_watch.hpp"
#include "compare/heir.hpp"
#include "recording/memory_image.hpp"
#include "session/engine_run.hpp"

namespace coalesce {

struct WrittenFile {
  MemoryImage image() const { return {kept, bytes}; }

  std::filesystem::path path;
  std::uint64_t bytes = 0;
  std::size_t digest = 0;
  std::string kept;
};

// Learns which files some processes write, and puts those back as they were. So every run starts from the
// same files, and none leaves its results behind.
class FileJournal {
 public:
  FileJournal();
  ~FileJournal();  // undoes, if that is still to do
  FileJournal(const FileJournal&) = delete;
  FileJournal& operator=(const FileJournal&) = delete;

  // For the processes to watch.
  const Environment& environment() const { return environment_; }

  // Those that now exist and were created or changed, in the order in which they were first touched.
  std::vector<WrittenFile> written() const;

  // Throws std::runtime_error, after doing all that it can, if a file could not be saved or put back.
  void undo();

 private:
  struct Entry {
    file_watch::State state = file_watch::State::absent;
    std::filesystem::path copy, path;

    bool is_untouched() const;
    void put_back() const;
  };

  std::vector<Entry> entries() const;
  void undo_or_complain();

  std::unique_ptr<PrivateFolder> folder_ = std::make_unique<PrivateFolder>();
  Environment environment_;
  std::optional<Heir> heir_;
};

}  // namespace coalesce
