#include "compare/file_journal.hpp"

#include <fmt/format.h>

#include <fstream>
#include <set>

#include "binary/mapped_file.hpp"
#include "compare/preloading.hpp"

namespace coalesce {
namespace {

namespace fs = std::filesystem;

MappedFile map_file(const fs::path& file) { return MappedFile(file, MappedFile::IfEmpty::accept); }

bool lies_in(const fs::path& file, const fs::path& folder) {
  return !folder.empty() && file.native().starts_with(fs::weakly_canonical(folder).native() + '/');
}

// Caches of compiled code hold no result, and other programs use them meanwhile.
bool is_cached_code(const fs::path& file) {
  static const std::set<fs::path> folders{".nv", ".cache", ".triton", ".cupy", "__pycache__"};
  const fs::path from_here = file.lexically_proximate(fs::current_path());
  return lies_in(file, variable_with("CUDA_CACHE_PATH", "")) ||
         std::ranges::any_of(from_here, [](const fs::path& part) { return folders.contains(part); });
}

// The collectors write in private folders that are named like `ours`, and share locks on the counters.
bool is_the_profilers(const fs::path& file, const fs::path& ours) {
  constexpr std::size_t random_letters = 6;
  const bool is_lock = file.extension() == ".held" || file.extension() == ".wanted";
  if (is_lock && file.filename().native().starts_with("coalesce-report-")) return true;
  const std::string folder = fs::canonical(ours);
  return file.native().starts_with(folder.substr(0, folder.size() - random_letters)) &&
         file.native().find('/', folder.size() - random_letters) == folder.size();
}

}  // namespace

FileJournal::FileJournal() : environment_(preloading("libcoalesce-file-watch.so", folder_->path())) {
  environment_[file_watch::folder_variable] = folder_->path();
  const std::ofstream list(folder_->path() / file_watch::list_name);
  heir_.emplace([this] {
    kill_processes_with(file_watch::folder_variable, folder_->path());
    undo_or_complain();
  });
}

FileJournal::~FileJournal() { undo_or_complain(); }

void FileJournal::undo_or_complain() {
  try {
    undo();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "coalesce-report: %s\n", error.what());
  }
}

std::vector<FileJournal::Entry> FileJournal::entries() const {
  std::vector<Entry> found;
  std::ifstream list(folder_->path() / file_watch::list_name);
  char state = 0;
  for (std::string copy, path;
       list.get(state) && std::getline(list, copy, ' ') && std::getline(list, path, '\0');) {
    if (!is_the_profilers(path, folder_->path()) && !is_cached_code(path))
      found.push_back({static_cast<file_watch::State>(state), folder_->path() / copy, path});
  }
  return found;
}

bool FileJournal::Entry::is_untouched() const {
  const bool exists = fs::is_regular_file(fs::symlink_status(path));
  if (state == file_watch::State::absent) return !exists;
  if (!exists || fs::last_write_time(path) != fs::last_write_time(copy)) return false;
  return state == file_watch::State::unsaved || map_file(path).bytes() == map_file(copy).bytes();
}

// In place, so that its other names and its owner stay.
void FileJournal::Entry::put_back() const {
  if (state == file_watch::State::absent || fs::is_symlink(path)) fs::remove(path);
  if (state == file_watch::State::absent) return;
  fs::create_directories(path.parent_path());
  fs::copy_file(copy, path, fs::copy_options::overwrite_existing);
  std::error_code not_ours;
  fs::last_write_time(path, fs::last_write_time(copy), not_ours);
}

std::vector<WrittenFile> FileJournal::written() const {
  ImageBudget budget(256U << 20U);
  std::vector<WrittenFile> files;
  for (const Entry& entry : entries()) {
    if (!fs::is_regular_file(entry.path) || entry.is_untouched()) continue;
    const MappedFile mapped = map_file(entry.path);
    const std::string_view bytes = mapped.bytes();
    WrittenFile& file = files.emplace_back(entry.path, bytes.size(), std::hash<std::string_view>()(bytes));
    MemoryImage::for_each_part(
        file.bytes, budget.take(file.bytes),
        [&](std::uint64_t offset, std::uint64_t size) { file.kept += bytes.substr(offset, size); });
  }
  return files;
}

void FileJournal::undo() {
  if (!folder_) return;
  std::string failure;
  bool holds_the_only_copy = false;
  for (const Entry& entry : entries()) {
    try {
      if (entry.is_untouched()) continue;
      if (entry.state == file_watch::State::unsaved) {
        failure += fmt::format("{} holds what the last run wrote, because it could not be saved in TMPDIR. ",
                               entry.path.string());
      } else {
        entry.put_back();
      }
    } catch (const std::runtime_error& error) {
      failure += fmt::format("{} could not be put back ({}). ", entry.path.string(), error.what());
      if (entry.state == file_watch::State::absent) continue;
      failure += fmt::format("What it held is in {}. ", entry.copy.string());
      holds_the_only_copy = true;
    }
  }
  heir_.reset();
  if (holds_the_only_copy) std::ignore = folder_.release();
  folder_.reset();
  if (!failure.empty()) throw std::runtime_error(failure.substr(0, failure.size() - 1));
}

}  // namespace coalesce
