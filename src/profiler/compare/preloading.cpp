#include "compare/preloading.hpp"

#include <cstdlib>

#include "session/installation.hpp"

namespace coalesce {

std::string variable_with(const char* name, const std::string& added) {
  const char* value = std::getenv(name);
  return (value != nullptr ? value : "") + added;
}

common::Environment preloading(const char* library_name, const std::filesystem::path& folder) {
  std::filesystem::path library = installed_file(library_name);
  if (!std::filesystem::exists(library)) throw std::runtime_error("there is no " + library.string());
  // LD_PRELOAD cannot name such a path.
  if (library.native().find_first_of(" :") != std::string::npos) {
    std::filesystem::create_symlink(library, folder / library_name);
    library = folder / library_name;
  }
  return {{"LD_PRELOAD", variable_with("LD_PRELOAD", " " + library.string())},
          // AddressSanitizer otherwise refuses to start behind a preloaded library.
          {"ASAN_OPTIONS", variable_with("ASAN_OPTIONS", ":verify_asan_link_order=0")}};
}

}  // namespace coalesce
