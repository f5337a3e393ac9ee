#include "check/core/windows_paths.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <algorithm>

namespace check {

std::string WindowsPaths::find(std::string path, const std::string& directory) {
  namespace fs = llvm::sys::fs;
  std::ranges::replace(path, '\\', '/');
  const bool absolute =
      path.starts_with('/') || llvm::sys::path::has_root_name(path, llvm::sys::path::Style::windows);
  if (!absolute && !directory.empty()) path = directory + "/" + path;
  const llvm::StringRef parent = llvm::sys::path::parent_path(path);
  if (parent.empty() || fs::exists(path)) return path;

  const std::string folder = find(parent.str());
  const auto [listing, is_new] = listings_.try_emplace(folder);
  if (is_new) {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; entry != end && !error; entry.increment(error)) {
      const llvm::StringRef name = llvm::sys::path::filename(entry->path());
      listing->second.emplace(name.lower(), name);
    }
  }
  const llvm::StringRef name = llvm::sys::path::filename(path);
  const auto match = listing->second.find(name.lower());
  return folder + (folder.ends_with('/') ? "" : "/") +
         (match == listing->second.end() ? name.str() : match->second);
}

}  // namespace check
