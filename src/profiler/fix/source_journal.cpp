#include "fix/source_journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <sstream>

#include "common/files.hpp"
#include "common/ownership.hpp"
#include "fix/steps.hpp"
#include "recording/input_error.hpp"

namespace coalesce {
namespace {

namespace fs = std::filesystem;
using common::read_bytes;
using common::write_bytes;

constexpr const char* folder_name = ".coalesce-fix";
// An entry is a folder with these, and a "version-N" for each text that we wrote.
constexpr const char* names_file = "names";  // the source, and then its includers, a line each
constexpr const char* original_file = "original";
// It is there from just before the source is edited until it has its original text again.
constexpr const char* edited_mark = "edited";

void touch(const std::string& file) { utimensat(AT_FDCWD, file.c_str(), nullptr, 0); }

bool is_our_text(const fs::path& entry, const std::string& text) {
  for (const fs::directory_entry& saved : fs::directory_iterator(entry)) {
    if (saved.path().filename().string().starts_with("version-") && read_bytes(saved) == text) return true;
  }
  return false;
}

std::vector<fs::path> entries_in(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code removed;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, removed)) {
    if (entry.is_directory()) entries.push_back(entry);
  }
  return entries;
}

}  // namespace

fs::path journal_home() { return common::project_root({}); }

std::vector<fs::path> homes_of_other_journals() {
  const fs::path home = journal_home();
  std::vector<fs::path> homes;
  std::error_code unreadable;
  for (fs::path above = home; above.has_relative_path() && !common::repository_of(home);) {
    above = above.parent_path();
    // The files that a journal names are overwritten, so one that somebody else has made is not followed.
    struct stat journal{};
    if (lstat((above / folder_name).c_str(), &journal) == 0 && journal.st_uid == geteuid())
      homes.push_back(above);
  }
  for (fs::recursive_directory_iterator
           below(home, fs::directory_options::skip_permission_denied, unreadable),
       end;
       below != end; below.increment(unreadable)) {
    const std::string name = below->path().filename();
    if (name == folder_name && below.depth() > 0) homes.push_back(below->path().parent_path());
    if (below->is_directory(unreadable) &&
        (name.starts_with('.') || fs::exists(below->path() / ".git", unreadable)))
      below.disable_recursion_pending();
  }
  return homes;
}

SourceJournal::SourceJournal(const fs::path& home) : folder_(home / folder_name) {
  std::error_code error;
  fs::create_directory(folder_, error);
  lock_ = common::Descriptor(open((folder_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!error && lock_.get() < 0) error = {errno, std::generic_category()};
  if (error) {
    throw InputError(fmt::format("cannot make {}, where fix keeps the original sources: {}", folder_.string(),
                                 error.message()));
  }
  // This kind of lock is not inherited, so a build that outlives us does not hold it.
  if (lockf(lock_.get(), F_TLOCK, 0) != 0 && (errno == EACCES || errno == EAGAIN))
    throw InputError("another coalesce-report fix is running in this project");
}

SourceJournal::~SourceJournal() {
  unlink((folder_ / "lock").c_str());
  rmdir(folder_.c_str());
}

bool SourceJournal::enrol(const std::string& file, const std::set<std::string>& includers) {
  const auto [place, is_new] = files_.try_emplace(file);
  File& known = place->second;
  if (is_new) {
    known.entry = folder_ / std::to_string(files_.size());
    known.current = known.kept = known.original = read_bytes(file);
  }
  known.includers.insert(includers.begin(), includers.end());
  return is_new;
}

// All of the entry each time, because `git clean` in the build removes the folder.
void SourceJournal::save(const std::string& name, const File& file, const std::string& text) {
  // Relative, so that a project that is moved or copied after a kill has its own files put back.
  std::string names = fs::proximate(name, folder_.parent_path());
  for (const std::string& includer : file.includers)
    names += '\n' + fs::proximate(includer, folder_.parent_path()).string();
  fs::create_directories(file.entry);
  write_bytes(file.entry / names_file, names);
  write_bytes(file.entry / original_file, file.original);
  write_bytes(file.entry / fmt::format("version-{}", ++versions_), text);
  write_bytes(file.entry / edited_mark, "");
}

std::map<std::string, std::string> SourceJournal::texts_after(const common::TextEdits& edits) const {
  auto texts = common::edited_texts(edits, [&](const std::string& file) { return kept_text(file); });
  for (const auto& [name, file] : files_) texts.try_emplace(name, file.kept);
  return texts;
}

std::vector<std::string> SourceJournal::files_with_kept_edits() const {
  std::vector<std::string> names;
  for (const auto& [name, file] : files_) {
    if (file.kept != file.original) names.push_back(name);
  }
  return names;
}

void SourceJournal::keep(const common::TextEdits& edits) {
  for (auto& [name, text] : texts_after(edits)) files_.at(name).kept = std::move(text);
}

bool SourceJournal::write(const common::TextEdits& edits) { return write_texts(texts_after(edits)); }
bool SourceJournal::write_originals() { return write_texts({}); }

bool SourceJournal::write_texts(const std::map<std::string, std::string>& texts) {
  for (const auto& [name, file] : files_) {
    if (!fs::exists(name) || read_bytes(name) != file.current)
      throw FixStopped(name + " was changed meanwhile, so the measurements no longer hold");
  }
  bool changed = false;
  for (auto& [name, file] : files_) {
    const std::string& text = texts.contains(name) ? texts.at(name) : file.original;
    if (text == file.current) continue;
    save(name, file, text);
    write_bytes(name, text);
    file.current = text;
    for (const std::string& includer : file.includers) touch(includer);
    if (text == file.original) fs::remove(file.entry / edited_mark);
    changed = true;
  }
  return changed;
}

std::vector<std::string> SourceJournal::take_regenerated() {
  std::vector<std::string> names;
  for (auto& [name, file] : files_) {
    // An edit that was kept has outlasted a build, so somebody else has undone it.
    if (file.current == file.original || file.kept != file.original || !fs::exists(name) ||
        read_bytes(name) != file.original)
      continue;
    file.current = file.original;
    fs::remove(file.entry / edited_mark);
    names.push_back(name);
  }
  return names;
}

SourceJournal::Restored SourceJournal::restore() {
  for (const auto& [name, file] : files_) {
    if (file.current != file.original && !fs::exists(file.entry / edited_mark))
      save(name, file, file.current);
  }
  Restored restored;
  for (const fs::path& entry : entries_in(folder_)) {
    if (!fs::exists(entry / edited_mark)) continue;
    std::istringstream names(read_bytes(entry / names_file));
    std::string name;
    std::getline(names, name);
    const std::string file = (folder_.parent_path() / name).lexically_normal();
    common::remove_drafts_of(file);
    const std::string original = read_bytes(entry / original_file);
    const std::optional<std::string> now = fs::exists(file) ? std::optional(read_bytes(file)) : std::nullopt;
    if (now && is_our_text(entry, *now)) {
      write_bytes(file, original);
      restored.files.push_back(file);
    } else if (now != original) {
      const fs::path path = file;
      std::string copy = (fs::exists(path.parent_path()) ? path : path.filename()).string() + ".before-fix";
      while (fs::exists(copy)) copy += "~";
      write_bytes(copy, original);
      restored.left_alone[file] = copy;
    }
    for (std::string includer; std::getline(names, includer);) touch(folder_.parent_path() / includer);
    fs::remove(entry / edited_mark);
  }
  forget();
  return restored;
}

void SourceJournal::forget() {
  const std::vector<fs::path> entries = entries_in(folder_);
  // The marks go first, so that a kill leaves no marked entry without its parts.
  for (const fs::path& entry : entries) fs::remove(entry / edited_mark);
  for (const fs::path& entry : entries) fs::remove_all(entry);
  files_.clear();
}

}  // namespace coalesce
