// What LD_PRELOAD names while the user's build runs. It notes each compiler's command and adds our flags,
// however quiet the build is and wherever it finds its compilers.

#include "fix/build_watch.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <string_view>

namespace {

using namespace coalesce::build_watch;
using Path = std::array<char, PATH_MAX>;
using Names = std::initializer_list<std::string_view>;

const char* value_of(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

// A name may have a target before it and a version after it, as in x86_64-linux-gnu-g++-12.
bool is_running(Names programs) {
  std::string_view name = program_invocation_short_name;
  name.remove_suffix(name.size() - (name.find_last_not_of("-.0123456789") + 1));
  name.remove_prefix(name.rfind('-') + 1);
  return std::ranges::find(programs, name) != programs.end();
}

void append_to(const char* variable, const char* separator, const char* added) {
  const char* earlier = value_of(variable);
  char* joined = nullptr;
  if (*added == '\0' || asprintf(&joined, "%s%s%s", earlier, *earlier != '\0' ? separator : "", added) < 0)
    return;
  setenv(variable, joined, 1);
  std::free(joined);
}

void note_command(const char* here, int count, char** arguments) {
  Path name{}, program{};
  std::snprintf(name.data(), name.size(), "%s/XXXXXX", value_of(folder_variable));
  const int file = mkostemp(name.data(), O_CLOEXEC);
  if (file < 0) return;
  // Where nvcc lies tells which toolkit it belongs to.
  const bool is_nvcc = readlink("/proc/self/exe", program.data(), program.size() - 1) > 0 &&
                       std::string_view(program.data()).ends_with("/nvcc");
  for (const char* field : {here, value_of("NVCC_PREPEND_FLAGS"), value_of("NVCC_APPEND_FLAGS")})
    dprintf(file, "%s%c", field, '\0');
  for (int i = 0; i < count; ++i)
    dprintf(file, "%s%c", i == 0 && is_nvcc ? program.data() : arguments[i], '\0');
  close(file);
}

// The C library gives a constructor the arguments of main.
__attribute__((constructor)) void start(int count, char** arguments) {
  const bool is_compiler =
      is_running({"nvcc", "gcc", "g++", "cc", "c++", "clang", "clang++", "icx", "icpx", "nvc", "nvc++"});
  Path here{};
  if (!(is_compiler || is_running({"make", "gmake"})) || *value_of(folder_variable) == '\0' ||
      getcwd(here.data(), here.size()) == nullptr)
    return;
  // What CMake and Meson learn from their trial programs stays in their caches.
  if (std::strstr(here.data(), "/CMakeFiles/") != nullptr ||
      std::strstr(here.data(), "/meson-private") != nullptr)
    return;
  note_command(here.data(), count, arguments);
  if (!is_compiler) return;
  // The compilers that nvcc runs in turn are not the build's.
  unsetenv(folder_variable);
  append_to("CPATH", ":", value_of(headers_variable));
  // -G gives lines and types too, and nvcc warns if it meets -lineinfo.
  const bool is_debug_build = std::any_of(arguments, arguments + count, [](std::string_view word) {
    return word == "-G" || word == "--device-debug";
  });
  const char* flags = value_of(flags_variable);
  append_to("NVCC_APPEND_FLAGS", " ", is_debug_build && *flags != '\0' ? "-g" : flags);
}

bool is_renewed(const char* path) {
  const char* ending = std::strrchr(path, '.');
  const char* listed = ending != nullptr ? std::strstr(value_of(renewed_variable), ending) : nullptr;
  return listed != nullptr && listed[std::strlen(ending)] == ':' &&
         is_running({"make", "gmake", "ninja", "samu"});
}

int renewed_status(const char* path, struct stat* status) {
  const int result = fstatat(AT_FDCWD, path, status, 0);
  if (result != 0 || !S_ISREG(status->st_mode) || !is_renewed(path)) return result;
  Path name{};
  std::snprintf(name.data(), name.size(), "%s/%s", value_of(folder_variable), stamp_name);
  if (struct stat stamp{};
      fstatat(AT_FDCWD, name.data(), &stamp, 0) == 0 && stamp.st_mtime >= status->st_mtime)
    status->st_mtim = stamp.st_mtim;
  return result;
}

}  // namespace

// Each has a name of its own in C++, since the C library's headers declare the real one in several ways.
// Programs that were built for a C library before 2.33 call the second form.
#define RENEW(suffix)                                                                                      \
  extern "C" __attribute__((visibility("default"))) int renewed_stat##suffix(                              \
      const char*, struct stat*) __asm__("stat" #suffix);                                                  \
  extern "C" __attribute__((visibility("default"))) int renewed_xstat##suffix(                             \
      int, const char*, struct stat*) __asm__("__xstat" #suffix);                                          \
  int renewed_stat##suffix(const char* path, struct stat* status) { return renewed_status(path, status); } \
  int renewed_xstat##suffix(int, const char* path, struct stat* status) {                                  \
    return renewed_status(path, status);                                                                   \
  }

RENEW()
RENEW(64)
