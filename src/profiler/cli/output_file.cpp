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

enum class Purpose { trial, replacement };

// Writes a private file beside the destination. Signals wait while it exists, so that none leaves it behind.
void write_draft(const fs::path& destination, std::string_view content, Purpose purpose) {
  std::string draft = destination.parent_path() / ".coalesce-report-XXXXXX";
  sigset_t endings{}, earlier_mask{};
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&endings, signal);
  sigprocmask(SIG_BLOCK, &endings, &earlier_mask);
  const common::Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  bool succeeded = file.get() >= 0 && write_all(file.get(), content);
  if (succeeded && purpose == Purpose::replacement) {
    // Some file systems keep no permissions.
    fchmod(file.get(), permissions_for(destination));
    succeeded =
        (fsync(file.get()) == 0 || errno == EINVAL) && rename(draft.c_str(), destination.c_str()) == 0;
  }
  const std::error_code error(errno, std::generic_category());
  if (file.get() >= 0) unlink(draft.c_str());
  sigprocmask(SIG_SETMASK, &earlier_mask, nullptr);
  if (!succeeded) throw std::system_error(error);
}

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
    if (!fs::is_other(path_)) write_draft(destination_of(path_), std::string(512, '\n'), Purpose::trial);
  } catch (const std::system_error& error) {
    throw write_error(path_, error);
  }
}

bool OutputFile::write(std::string_view content) const try {
  fs::is_other(path_) ? write_in_place(path_, content)
                      : write_draft(destination_of(path_), content, Purpose::replacement);
  return true;
} catch (const std::system_error& error) {
  complain(write_error(path_, error).what());
  return false;
}

}  // namespace coalesce
