#include "fix/own_files.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

namespace coalesce {
namespace {

namespace fs = std::filesystem;

bool lies_in(const fs::path& file, const fs::path& folder) {
  return *file.lexically_relative(folder).begin() != "..";
}

bool holds_others_code(const fs::path& folder) {
  constexpr std::array names{"third_party", "thirdparty", "third-party", "3rdparty",     "external",
                             "extern",      "vendor",     "_deps",       "site-packages"};
  return std::ranges::count(names, folder.filename().string()) > 0 || fs::exists(folder / ".git");
}

}  // namespace

fs::path project_root(const std::set<std::string>& sources) {
  for (fs::path folder = fs::current_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / ".git")) return folder;
  }
  fs::path root = fs::current_path();
  for (const std::string& source : sources) {
    while (!lies_in(source, root)) root = root.parent_path();
  }
  return root;
}

std::string why_not_own(const fs::path& file, const fs::path& root) {
  const std::string name = file.lexically_relative(root);
  if (!lies_in(file, root)) return file.string() + " lies outside the project";
  // A folder that the user works in is the user's, whatever it is called.
  for (fs::path folder = file.parent_path(); !lies_in(fs::current_path(), folder);
       folder = folder.parent_path()) {
    if (holds_others_code(folder)) return name + " belongs to another project";
    if (fs::exists(folder / "CMakeCache.txt") && !fs::exists(folder / "CMakeLists.txt"))
      return name + " is made by the build";
  }
  const bool is_marked_read_only =
      (fs::status(file).permissions() & fs::perms::owner_write) == fs::perms::none;
  if (is_marked_read_only || access(file.c_str(), W_OK) != 0 || access(file.parent_path().c_str(), W_OK) != 0)
    return name + " is read-only";
  // A file is replaced, not written into, so its other names would lose it.
  return fs::hard_link_count(file) > 1 ? name + " is a hard link, which an edit would break" : "";
}

}  // namespace coalesce
