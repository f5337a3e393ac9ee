#include "check/input/path_map.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "check/core/finding.hpp"
#include "check/core/source_text.hpp"
#include "check/core/windows_paths.hpp"

namespace check {
namespace {

std::string with_forward_slashes(llvm::StringRef path) {
  llvm::SmallString<128> plain(path);
  llvm::sys::path::remove_dots(plain, true, llvm::sys::path::Style::windows_slash);
  return llvm::sys::path::convert_to_slash(plain, llvm::sys::path::Style::windows);
}

}  // namespace

bool has_drive_letter(std::string_view path) {
  if (path.starts_with('"')) path.remove_prefix(1);
  return path.size() > 2 && llvm::isAlpha(path[0]) && path[1] == ':' && (path[2] == '/' || path[2] == '\\');
}

void PathMap::add(std::string_view mapping) {
  const auto [theirs, ours] = llvm::StringRef(mapping).split('=');
  if (theirs.empty() || ours.empty())
    throw InputError("--path-map: '" + std::string(mapping) + "' is not THEIRS=OURS, such as C:/work=.");
  if (!llvm::sys::fs::is_directory(ours))
    throw InputError("--path-map: there is no folder '" + ours.str() + "'");
  folders_.emplace_back(llvm::StringRef(with_forward_slashes(theirs)).rtrim('/'), full_path(ours.str()));
  std::ranges::stable_sort(folders_, std::greater(), [](const auto& pair) { return pair.first.size(); });
}

void PathMap::learn_from(const std::string& file, const std::vector<std::string>& folders) {
  const std::string path = local(file);
  if (!has_drive_letter(path) || llvm::sys::fs::exists(path)) return;
  WindowsPaths disk;
  for (const std::string& folder : folders) {
    for (std::size_t slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
      if (!llvm::sys::fs::is_regular_file(disk.find(path.substr(slash + 1), folder))) continue;
      // Where both folders have the same name, their parents correspond too.
      llvm::StringRef theirs = llvm::StringRef(path).take_front(slash);
      llvm::StringRef ours = folder;
      while (theirs.contains('/') && ours.count('/') > 1 &&
             theirs.rsplit('/').second.equals_insensitive(ours.rsplit('/').second)) {
        theirs = theirs.rsplit('/').first;
        ours = ours.rsplit('/').first;
      }
      return add(theirs.str() + "/=" + ours.str());
    }
  }
}

std::string PathMap::local(const std::string& path) const {
  std::string plain = has_drive_letter(path) ? with_forward_slashes(path) : path;
  for (const auto& [theirs, ours] : folders_) {
    llvm::StringRef rest = plain;
    if (rest.consume_front_insensitive(theirs) && (rest.empty() || rest.starts_with('/')))
      return WindowsPaths().find(ours + rest.str());
  }
  return plain;
}

}  // namespace check
