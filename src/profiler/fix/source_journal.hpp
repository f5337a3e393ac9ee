#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/descriptor.hpp"
#include "common/text_edits.hpp"

namespace coalesce {

// The top of the repository, or without one, the current folder.
std::filesystem::path journal_home();
// Where a run that was started in another folder of the project has left its journal.
std::vector<std::filesystem::path> homes_of_other_journals();

// The only writer of the user's files. Before a file changes, a folder gets what it held and what it will
// hold, so that any later start can tell our edit from the user's and undo ours.
class SourceJournal {
 public:
  // Throws InputError if another process is using the journal in that folder.
  explicit SourceJournal(const std::filesystem::path& home);
  ~SourceJournal();
  SourceJournal(const SourceJournal&) = delete;
  SourceJournal& operator=(const SourceJournal&) = delete;

  // `includers` are touched whenever it changes, for builds that do not track headers.
  // Returns whether the file is new to the journal.
  bool enrol(const std::string& file, const std::set<std::string>& includers);
  const std::string& original(const std::string& file) const { return files_.at(file).original; }
  // With the edits that have been kept. Later edits are of this text.
  const std::string& kept_text(const std::string& file) const { return files_.at(file).kept; }
  std::vector<std::string> files_with_kept_edits() const;
  void keep(const common::TextEdits& edits);

  // Enrolled files that have no edit get their kept text. Returns whether any file changed. Throws
  // FixStopped, before writing, if somebody else has changed one.
  bool write(const common::TextEdits& edits);
  bool write_originals();

  // The files that have their original text again since the last `write`, as a build that generates them
  // leaves them. They count as unedited from now on.
  std::vector<std::string> take_regenerated();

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
    std::string kept;
    std::string current;
    std::set<std::string> includers;
  };

  std::map<std::string, std::string> texts_after(const common::TextEdits& edits) const;
  bool write_texts(const std::map<std::string, std::string>& texts);  // the others get their originals
  void save(const std::string& name, const File& file, const std::string& text);

  std::filesystem::path folder_;
  common::Descriptor lock_;
  std::map<std::string, File> files_;
  std::size_t versions_ = 0;
};

}  // namespace coalesce
