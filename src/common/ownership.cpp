#include "common/ownership.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <span>
#include <system_error>

#include "common/files.hpp"

namespace common {
namespace {

namespace fs = std::filesystem;

constexpr auto library_marks = std::to_array<std::string_view>(
    {"/usr/include/",  "/include/c++/", "-linux/include/", "/include/aligned/", "/cccl/",
     "/thrust/",       "/cub/",         "/cuda/std/",      "/cuda/include/",    "/bin/../include/",
     ".cudafe1.stub.", "/glm/",         "/Eigen/",         "/include/cutlass/", "/include/cute/",
     "/ATen/",         "/c10/",         "/site-packages/", "/dist-packages/",   "/torchinductor_",
     "/Kokkos_",       "/KokkosExp_",   "/KokkosCore_"});

// They are matched in any case.
constexpr auto folders_of_others = std::to_array<std::string_view>(
    {"/third_party/", "/thirdparty/", "/third-party/", "/3rdparty/", "/3rd_party/", "/3rd-party/", "/extern/",
     "/external/", "/externals/", "/vendor/", "/tpls/", "/_deps/", "/boost/", "/eigen/", "/cutlass/",
     "/cute/"});

bool holds_any(std::string_view path, std::span<const std::string_view> marks) {
  return std::ranges::any_of(marks, [&](std::string_view mark) { return path.find(mark) != path.npos; });
}

bool lies_in(const fs::path& file, const fs::path& folder) {
  const fs::path relative = file.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

fs::path folder_of_all(fs::path folder, const std::set<std::string>& files) {
  for (const std::string& file : files) {
    while (!lies_in(file, folder) && folder.has_relative_path()) folder = folder.parent_path();
  }
  return folder;
}

bool is_build_folder(const fs::path& folder) {
  std::error_code unreadable;
  return fs::exists(folder / "CMakeCache.txt", unreadable) &&
         !fs::exists(folder / "CMakeLists.txt", unreadable);
}

}  // namespace

bool is_library_file(std::string_view path) {
  return holds_any(path, library_marks) || path.starts_with("include/aligned/");
}

bool is_others_file(std::string_view path, std::string_view own_place) {
  const auto shared = static_cast<std::size_t>(std::ranges::mismatch(path, own_place).in1 - path.begin());
  std::string rest = "/" + std::string(path.substr(path.substr(0, shared).rfind('/') + 1));
  if (is_library_file(rest)) return true;
  std::ranges::transform(rest, rest.begin(), [](unsigned char c) { return std::tolower(c); });
  return holds_any(rest, folders_of_others);
}

std::optional<fs::path> repository_of(const fs::path& folder) {
  std::error_code unreadable;
  if (fs::exists(folder / ".git", unreadable)) return folder;
  return folder.has_relative_path() ? repository_of(folder.parent_path()) : std::nullopt;
}

fs::path project_root(const std::set<std::string>& sources) {
  const fs::path here = fs::current_path();
  const std::optional<fs::path> current = repository_of(here);
  const auto is_in_current = [&](const std::string& file) { return lies_in(file, *current); };
  if (sources.empty() || (current && std::ranges::any_of(sources, is_in_current)))
    return current.value_or(here);
  const fs::path of_sources = folder_of_all(fs::path(*sources.begin()).parent_path(), sources);
  const fs::path with_here = folder_of_all(here, sources);
  return repository_of(of_sources).value_or(with_here.has_relative_path() ? with_here : of_sources);
}

bool is_made_elsewhere(const fs::path& folder) {
  return is_build_folder(folder) || repository_of(folder) == folder;
}

std::string why_not_editable(const fs::path& file, const fs::path& root) {
  if (!lies_in(file, root)) return file.generic_string() + " lies outside the project";
  const std::string name = file.lexically_relative(root).generic_string();
  // A folder that the user works in is the user's, whatever it is called.
  const fs::path own = lies_in(fs::current_path(), root) ? fs::current_path() : root;
  if (is_others_file(file.generic_string(), own.generic_string() + "/"))
    return name + " belongs to another project";
  for (fs::path folder = file.parent_path(); !lies_in(own, folder); folder = folder.parent_path()) {
    if (is_build_folder(folder)) return name + " is made by the build";
    if (is_made_elsewhere(folder)) return name + " belongs to another project";
  }
  if ((fs::status(file).permissions() & fs::perms::owner_write) == fs::perms::none)
    return name + " is read-only";
  // A file is replaced, not written into, so its other names would lose it.
  if (fs::hard_link_count(file) > 1) return name + " is a hard link, which an edit would break";
  try {
    try_writing(file);
  } catch (const std::system_error& error) {
    return name + " cannot be written: " + error.code().message();
  }
  return "";
}

}  // namespace common
