// What LD_PRELOAD names while results are compared. Before a process of the run first writes, replaces or
// removes a file, this saves the file and lists it. Only a file's own process can say that it is the writer:
// a scan of the folder would take the user's other work for the program's, and undo it.

#include "compare/file_watch.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

using coalesce::file_watch::State;
using Path = std::array<char, PATH_MAX>;

enum class Touch { writes, replaces, has_created };

int open_unwatched(int folder, const char* path, int flags) {
  return static_cast<int>(syscall(SYS_openat, folder, path, flags | O_CLOEXEC, S_IRUSR | S_IWUSR));
}

bool join(Path& path, const char* folder, const char* name) {
  return std::snprintf(path.data(), path.size(), "%s/%s", folder, name) < PATH_MAX;
}

// A write follows a symbolic link, and a rename or a removal does not.
bool resolve(int folder, const char* path, Touch touch, Path& resolved) {
  Path given, parent;
  std::snprintf(parent.data(), parent.size(), folder == AT_FDCWD ? "." : "/proc/self/fd/%d", folder);
  if (!join(given, path[0] == '/' ? "" : parent.data(), path)) return false;
  if (touch == Touch::writes && realpath(given.data(), resolved.data()) != nullptr) return true;
  char* last_slash = std::strrchr(given.data(), '/');
  *last_slash = '\0';
  return realpath(given.data(), parent.data()) != nullptr &&
         join(resolved, parent[1] == '\0' ? "" : parent.data(), last_slash + 1);
}

bool copy_file(const char* path, const struct stat& status, int copy) {
  constexpr std::size_t step = 1U << 30U;
  const int original = open_unwatched(AT_FDCWD, path, O_RDONLY);
  ssize_t sent = 0;
  do {
    sent = sendfile(copy, original, nullptr, step);
  } while (sent > 0);
  close(original);
  // Without the contents, the time still tells whether the run has changed the file.
  if (sent != 0) syscall(SYS_ftruncate, copy, 0);
  const std::array times{status.st_atim, status.st_mtim};
  return futimens(copy, times.data()) == 0 && fchmod(copy, status.st_mode) == 0 && sent == 0;
}

void enter(int journal, const char* path, const struct stat* earlier) {
  unsigned long hash = 0xcbf29ce484222325;
  for (const char* c = path; *c != '\0'; ++c) hash = (hash ^ static_cast<unsigned char>(*c)) * 0x100000001b3;
  std::array<char, sizeof "0123456789abcdef"> name{};
  std::snprintf(name.data(), name.size(), "%lx", hash);
  const int list = open_unwatched(journal, coalesce::file_watch::list_name, O_WRONLY | O_APPEND);
  // Another process must not write the file while this one is still saving it.
  flock(list, LOCK_EX);
  if (const int copy = open_unwatched(journal, name.data(), O_WRONLY | O_CREAT | O_EXCL); copy >= 0) {
    State state = State::absent;
    if (earlier != nullptr) state = copy_file(path, *earlier, copy) ? State::saved : State::unsaved;
    close(copy);
    dprintf(list, "%c%s %s%c", static_cast<char>(state), name.data(), path, '\0');
  }
  flock(list, LOCK_UN);
  close(list);
}

bool is_of_the_system(const char* path) {
  const auto lies_in = [&](const char* folder) {
    return std::strncmp(path, folder, std::strlen(folder)) == 0;
  };
  return lies_in("/proc/") || lies_in("/sys/") || lies_in("/dev/");
}

void note(int folder, const char* path, Touch touch) {
  const char* journal_path = std::getenv(coalesce::file_watch::folder_variable);
  if (journal_path == nullptr || path == nullptr) return;
  const int earlier_error = errno;
  if (Path resolved; resolve(folder, path, touch, resolved) && !is_of_the_system(resolved.data())) {
    struct stat status{};
    const bool exists = lstat(resolved.data(), &status) == 0;
    if (exists ? S_ISREG(status.st_mode) : errno == ENOENT) {
      const int journal = open_unwatched(AT_FDCWD, journal_path, O_DIRECTORY);
      enter(journal, resolved.data(), exists && touch != Touch::has_created ? &status : nullptr);
      close(journal);
    }
  }
  errno = earlier_error;
}

void note_open(int folder, const char* path, int flags) {
  if ((flags & O_ACCMODE) != O_RDONLY || (flags & (O_CREAT | O_TRUNC)) != 0)
    note(folder, path, Touch::writes);
}

void note_open(const char* path, const char* mode) {
  if (mode[0] != 'r' || std::strchr(mode, '+') != nullptr) note(AT_FDCWD, path, Touch::writes);
}

void note_rename(int from_folder, const char* from, int to_folder, const char* to) {
  note(from_folder, from, Touch::replaces);
  note(to_folder, to, Touch::replaces);
}

int note_created(int descriptor, const char* path) {
  if (descriptor >= 0) note(AT_FDCWD, path, Touch::has_created);
  return descriptor;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists of parameters.

// Each has a name of its own in C++, since the C library's headers declare the real one in several ways.
#define WATCH(Result, name, parameters, ...)                                                         \
  extern "C" __attribute__((visibility("default"))) Result watched_##name parameters __asm__(#name); \
  Result watched_##name parameters {                                                                 \
    static const auto real = reinterpret_cast<decltype(&watched_##name)>(dlsym(RTLD_NEXT, #name));   \
    return __VA_ARGS__;                                                                              \
  }

// Linux's calling conventions pass the optional mode as they pass any other integer.
#define WATCH_WITH_SUFFIX(suffix)                                                                            \
  WATCH(int, open##suffix, (const char* path, int flags, mode_t mode), note_open(AT_FDCWD, path, flags),     \
        real(path, flags, mode))                                                                             \
  WATCH(int, __open##suffix##_2, (const char* path, int flags), note_open(AT_FDCWD, path, flags),            \
        real(path, flags))                                                                                   \
  WATCH(int, openat##suffix, (int folder, const char* path, int flags, mode_t mode),                         \
        note_open(folder, path, flags), real(folder, path, flags, mode))                                     \
  WATCH(int, __openat##suffix##_2, (int folder, const char* path, int flags),                                \
        note_open(folder, path, flags), real(folder, path, flags))                                           \
  WATCH(int, creat##suffix, (const char* path, mode_t mode), note_open(path, "w"), real(path, mode))         \
  WATCH(int, truncate##suffix, (const char* path, off_t size), note_open(path, "w"), real(path, size))       \
  WATCH(FILE*, fopen##suffix, (const char* path, const char* mode), note_open(path, mode), real(path, mode)) \
  WATCH(FILE*, freopen##suffix, (const char* path, const char* mode, FILE* stream), note_open(path, mode),   \
        real(path, mode, stream))                                                                            \
  WATCH(int, mkstemp##suffix, (char* path), note_created(real(path), path))                                  \
  WATCH(int, mkstemps##suffix, (char* path, int kept), note_created(real(path, kept), path))                 \
  WATCH(int, mkostemp##suffix, (char* path, int flags), note_created(real(path, flags), path))               \
  WATCH(int, mkostemps##suffix, (char* path, int kept, int flags),                                           \
        note_created(real(path, kept, flags), path))

// NOLINTEND(bugprone-macro-parentheses)

WATCH_WITH_SUFFIX()
WATCH_WITH_SUFFIX(64)
WATCH(int, remove, (const char* path), note(AT_FDCWD, path, Touch::replaces), real(path))
WATCH(int, unlink, (const char* path), note(AT_FDCWD, path, Touch::replaces), real(path))
WATCH(int, unlinkat, (int folder, const char* path, int flags), note(folder, path, Touch::replaces),
      real(folder, path, flags))
WATCH(int, rename, (const char* from, const char* to), note_rename(AT_FDCWD, from, AT_FDCWD, to),
      real(from, to))
WATCH(int, renameat, (int from_folder, const char* from, int to_folder, const char* to),
      note_rename(from_folder, from, to_folder, to), real(from_folder, from, to_folder, to))
WATCH(int, renameat2, (int from_folder, const char* from, int to_folder, const char* to, unsigned flags),
      note_rename(from_folder, from, to_folder, to), real(from_folder, from, to_folder, to, flags))
