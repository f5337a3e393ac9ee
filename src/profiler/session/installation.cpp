#include "session/installation.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "binary/mapped_file.hpp"
#include "common/toolkit.hpp"
#include "recording/input_error.hpp"
#include "recording/session.hpp"

namespace coalesce {
namespace {

namespace fs = std::filesystem;

int driver_major() { return driver_version().value_or(0) / 1000; }

// The user's choice comes first, and then the copy that the collector was built against, unless pip
// has installed it.
std::optional<fs::path> chosen_or_built_with(const char* variable, const fs::path& built_with) {
  if (const char* chosen = std::getenv(variable)) return chosen;
  if (common::packages_holding_our_wheel()) return std::nullopt;
  std::error_code absent;
  if (fs::exists(built_with, absent) && driver_major() >= COALESCE_CUDA_MAJOR) return built_with;
  return std::nullopt;
}

// CUPTI's files do not all tell their version by their names.
bool has_range_profiler(const fs::path& cupti) try {
  return MappedFile(cupti).bytes().find("cuptiRangeProfilerEnable") != std::string_view::npos;
} catch (const InputError&) {
  return false;
}

}  // namespace

fs::path installed_file(const char* name) {
  return (fs::read_symlink("/proc/self/exe").parent_path() / COALESCE_COLLECTORS_FROM_BIN / name)
      .lexically_normal();
}

std::optional<int> driver_version() {
  static const std::optional<int> known = []() -> std::optional<int> {
    void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
    if (driver == nullptr) return std::nullopt;
    int version = 0;
    reinterpret_cast<int (*)(int*)>(dlsym(driver, "cuDriverGetVersion"))(&version);
    return version;
  }();
  return known;
}

std::optional<fs::path> find_cupti() {
  constexpr int oldest_major = 12;
  if (auto found = chosen_or_built_with(cupti_variable, COALESCE_CUPTI_FILE)) return found;
  // One that is too old is still taken in the end, so that the report can say what it lacks.
  for (const common::Suits& suits : {common::Suits(has_range_profiler), common::Suits()}) {
    for (int major = driver_major(); major >= oldest_major; --major) {
      if (auto found = common::find_toolkit_library("libcupti.so." + std::to_string(major), suits))
        return found;
    }
  }
  return std::nullopt;
}

std::optional<fs::path> find_sanitizer() {
  if (auto found = chosen_or_built_with(sanitizer_variable, COALESCE_SANITIZER_FILE)) return found;
  return common::find_toolkit_library("libsanitizer-public.so");
}

bool has_address_engine() { return !fs::path(COALESCE_SANITIZER_FILE).empty() && find_sanitizer(); }

}  // namespace coalesce
