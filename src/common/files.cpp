#include "common/files.hpp"

#ifdef _WIN32
#include <io.h>
#include <process.h>
#else
#include <sys/stat.h>
#include <unistd.h>
#endif

#include <csignal>
#include <fstream>
#include <list>
#include <sstream>
#include <system_error>

namespace common {
namespace {

namespace fs = std::filesystem;

void require_written(bool succeeded, const fs::path& file, int error = 0) {
  if (succeeded) return;
  throw std::system_error(error != 0 ? error : errno, std::generic_category(),
                          "cannot write " + file.string());
}

// A link is followed even if its target does not exist yet.
fs::path destination_of(fs::path file) {
  constexpr int most_links = 40;
  for (int links = 0; fs::is_symlink(file); ++links) {
    require_written(links < most_links, file, ELOOP);
    file = file.parent_path() / fs::read_symlink(file);
  }
  return file;
}

std::string draft_prefix(const fs::path& file) {
  constexpr std::size_t longest_stem = 200;  // which leaves room within a file system's longest name
  return "." + file.filename().string().substr(0, longest_stem) + ".aligned-draft-";
}

#ifdef _WIN32
struct DeferredSignals {};
void take_permissions(std::FILE* /*stream*/, const fs::path& /*original*/) {}
bool reaches_disk(std::FILE* stream) { return _commit(_fileno(stream)) == 0; }
#else
// Ctrl-C waits while it lives, so that it leaves neither a draft behind nor half of a set of files.
class DeferredSignals {
 public:
  DeferredSignals() {
    sigset_t endings{};
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&endings, signal);
    sigprocmask(SIG_BLOCK, &endings, &earlier_);
  }
  ~DeferredSignals() {
    std::signal(SIGXFSZ, on_size_limit_);
    sigprocmask(SIG_SETMASK, &earlier_, nullptr);
  }

 private:
  sigset_t earlier_{};
  // A limit on the size of files is then an error like any other.
  void (*on_size_limit_)(int) = std::signal(SIGXFSZ, SIG_IGN);
};

void take_permissions(std::FILE* stream, const fs::path& original) {
  if (struct stat earlier{}; stat(original.c_str(), &earlier) == 0) {
    // Only root can keep another user's ownership, and some file systems keep no permissions.
    [[maybe_unused]] const int kept = fchown(fileno(stream), earlier.st_uid, earlier.st_gid);
    fchmod(fileno(stream), earlier.st_mode & 07777U);
  }
}

bool reaches_disk(std::FILE* stream) { return fsync(fileno(stream)) == 0 || errno == EINVAL; }
#endif

void require_replaceable(const fs::path& file) {
  require_written(!fs::is_directory(file), file, EISDIR);
  constexpr int may_write = 2;  // W_OK, which Windows does not name
  if (fs::exists(file)) require_written(access(file.string().c_str(), may_write) == 0, file);
}

// A file's new text, under a hidden name beside it.
class Draft {
 public:
  explicit Draft(const fs::path& file)
      : file_(destination_of(file)),
        path_(file_.parent_path() / (draft_prefix(file_) + std::to_string(getpid()))) {}
  ~Draft() { std::remove(path_.string().c_str()); }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  void fill(std::string_view bytes) const {
    require_replaceable(file_);
    // Making a new file follows no link that somebody else has put under this name.
    std::remove(path_.string().c_str());
    std::FILE* stream = std::fopen(path_.string().c_str(), "wbx");
    require_written(stream != nullptr, file_);
    take_permissions(stream, file_);
    const bool is_whole = std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size() &&
                          std::fflush(stream) == 0 && reaches_disk(stream);
    const int error = errno;
    std::fclose(stream);
    require_written(is_whole, file_, error);
  }

  void replace_file() const {
    std::error_code error;
    fs::rename(path_, file_, error);
    require_written(!error, file_, error.value());
  }

 private:
  fs::path file_, path_;
};

}  // namespace

std::string read_bytes(const fs::path& file) {
  const std::ifstream in(file, std::ios::binary);
  if (!in) throw std::system_error(errno, std::generic_category(), "cannot read " + file.string());
  std::ostringstream bytes;
  bytes << in.rdbuf();
  return std::move(bytes).str();
}

void write_bytes(const fs::path& file, std::string_view bytes) {
  if (!fs::is_other(file)) return write_bytes({{file.string(), std::string(bytes)}});
  std::ofstream stream(file, std::ios::binary);
  stream << bytes << std::flush;
  require_written(stream.good(), file);
}

void write_bytes(const std::map<std::string, std::string>& texts) {
  [[maybe_unused]] const DeferredSignals deferred;
  std::list<Draft> drafts;
  for (const auto& [file, text] : texts) drafts.emplace_back(file).fill(text);
  for (const Draft& draft : drafts) draft.replace_file();
}

void try_writing(const fs::path& file) {
  if (fs::is_other(file)) return require_replaceable(file);
  [[maybe_unused]] const DeferredSignals deferred;
  constexpr std::size_t disk_block = 512;
  Draft(file).fill(std::string(disk_block, '\n'));
}

void remove_drafts_of(const fs::path& file) {
  std::error_code gone;
  for (const fs::path& neighbour : fs::directory_iterator(fs::absolute(file).parent_path(), gone)) {
    if (neighbour.filename().string().starts_with(draft_prefix(file))) fs::remove(neighbour);
  }
}

}  // namespace common
