#include "cli/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "cli/process_identity.hpp"
#include "cli/terminal.hpp"
#include "common/descriptor.hpp"
#include "recording/input_error.hpp"

namespace coalesce {
namespace {

namespace fs = std::filesystem;

Format format_of(const fs::path& file, std::span<const Format> choices) {
  std::string ending = file.extension();
  std::ranges::transform(ending, ending.begin(), [](unsigned char c) { return std::tolower(c); });
  std::string known;
  for (const Format& format : choices) {
    if (ending == format.ending) return format;
    known.append(known.empty() ? "" : &format == &choices.back() ? " or " : ", ").append(format.ending);
  }
  throw InputError("-o " + file.string() + ": the name must end in " + known);
}

void check_call(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

// A link is written through, even one whose target does not exist yet.
fs::path destination_of(fs::path file) {
  for (int links = 0; fs::is_symlink(file); ++links) {
    if (links == 40) throw std::system_error(ELOOP, std::generic_category());
    file = file.parent_path() / fs::read_symlink(file);
  }
  return file;
}

mode_t permissions_for(const fs::path& file) {
  if (struct stat existing{}; stat(file.c_str(), &existing) == 0) return existing.st_mode & 0777U;
  const mode_t mask = umask(0);
  umask(mask);
  return 0666U & ~mask;
}

// A private file beside its destination. Signals wait while it exists, so that none leaves it behind.
class Draft {
 public:
  explicit Draft(const fs::path& destination) : name_(destination.parent_path() / ".coalesce-report-XXXXXX") {
    sigset_t endings{};
    sigemptyset(&endings);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&endings, signal);
    sigprocmask(SIG_BLOCK, &endings, &earlier_mask_);
    file_ = mkostemp(name_.data(), O_CLOEXEC);
    open_error_ = file_ < 0 ? errno : 0;
  }

  ~Draft() {
    if (file_ >= 0) {
      close(file_);
      if (!name_.empty()) unlink(name_.c_str());
    }
    sigprocmask(SIG_SETMASK, &earlier_mask_, nullptr);
  }

  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  void write(std::string_view content) const {
    if (open_error_ != 0) throw std::system_error(open_error_, std::generic_category());
    check_call(write_all(file_, content));
  }

  void publish(const fs::path& destination) {
    // Some file systems keep no permissions.
    fchmod(file_, permissions_for(destination));
    check_call(fsync(file_) == 0 || errno == EINVAL);
    check_call(rename(name_.c_str(), destination.c_str()) == 0);
    name_.clear();
  }

 private:
  std::string name_;
  sigset_t earlier_mask_{};
  int file_ = -1;
  int open_error_ = 0;
};

// A pipe or a device cannot be replaced.
void write_in_place(const fs::path& file, std::string_view content) {
  const common::Descriptor stream(open(file.c_str(), O_WRONLY | O_CLOEXEC));
  check_call(stream.get() >= 0 && write_all(stream.get(), content));
}

InputError write_error(const fs::path& file, const std::system_error& error) {
  const bool lacks_folder = error.code() == std::errc::no_such_file_or_directory;
  return InputError("cannot write " + file.string() + ": " +
                    (lacks_folder ? "its folder does not exist" : error.code().message()));
}

}  // namespace

OutputFile::OutputFile(const std::string& pattern, std::span<const Format> known)
    : path_(expand_placeholders(pattern)), format_(format_of(path_, known)) {
  try {
    if (fs::is_directory(path_)) throw std::system_error(EISDIR, std::generic_category());
    if (fs::exists(path_)) check_call(access(path_.c_str(), W_OK) == 0);
    if (!fs::is_other(path_)) Draft(destination_of(path_)).write(std::string(512, '\n'));
  } catch (const std::system_error& error) {
    throw write_error(path_, error);
  }
}

void OutputFile::write(std::string_view content) const {
  try {
    if (fs::is_other(path_)) return write_in_place(path_, content);
    const fs::path destination = destination_of(path_);
    Draft draft(destination);
    draft.write(content);
    draft.publish(destination);
  } catch (const std::system_error& error) {
    throw write_error(path_, error);
  }
}

}  // namespace coalesce
