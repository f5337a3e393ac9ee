#include "check/ast/sources.hpp"

#include "check/core/source_text.hpp"
#include "check/core/windows_paths.hpp"
#include "common/ownership.hpp"

namespace check {

Origin Sources::classify(const std::string& path, clang::FileID id) const {
  if (id == manager_.getMainFileID()) return Origin::user;
  if (is_inside(path, toolchain_.shims) || is_inside(path, toolchain_.clang_resources))
    return Origin::standard;
  const bool system = manager_.isInSystemHeader(manager_.getLocForStartOfFile(id));
  static const llvm::Regex cxx_library("/c\\+\\+/|/MSVC/|/Windows Kits/");
  if (is_inside(path, toolchain_.mingw) || (system && cxx_library.match(path))) return Origin::standard;
  // A toolkit from a distribution shares /usr/include with every other library.
  static const llvm::Regex toolkit_name(
      "^/usr/include/(crt/|cu|nv|thrust/|sm_|device_|vector_|cooperative_|mma)");
  if (toolchain_.cuda.include == "/usr/include" ? toolkit_name.match(path)
                                                : is_inside(path, toolchain_.cuda.include)) {
    return Origin::toolkit;
  }
  // Projects often carry their own copy of Thrust, CUB and libcu++.
  static const llvm::Regex bundled_cccl("/(thrust/thrust|cub/cub|libcudacxx/include)/");
  if (bundled_cccl.match(path)) return Origin::toolkit;
  const bool bundled =
      !toolchain_.libraries_are_users && common::is_others_file(path, file(manager_.getMainFileID()).path);
  return system || bundled ? Origin::third_party : Origin::user;
}

const Sources::File& Sources::file(clang::FileID id) const {
  // Nearly every question is about the file that the last one was about.
  if (last_ != nullptr && id == last_id_) return *last_;
  const auto [entry, is_new] = files_.try_emplace(id);
  last_id_ = id;
  last_ = &entry->second;
  if (!is_new) return entry->second;
  if (const clang::OptionalFileEntryRef on_disk = manager_.getFileEntryRefForID(id)) {
    entry->second.path = full_path(WindowsPaths().find(on_disk->getName().str()));
    entry->second.origin = classify(entry->second.path, id);
  }
  return entry->second;
}

Origin Sources::origin(clang::SourceLocation place) const {
  if (place.isInvalid()) return Origin::standard;
  return file(manager_.getFileID(manager_.getExpansionLoc(place))).origin;
}

bool Sources::mentions_cuda(clang::SourceLocation place) const {
  const clang::FileID id = manager_.getFileID(manager_.getExpansionLoc(place));
  std::optional<bool>& known = file(id).mentions_cuda;
  if (!known) {
    const llvm::StringRef text = manager_.getBufferData(id);
    // A launch has been respelt by now.
    known = text.contains("__device__") || text.contains("_DEVICE") || text.contains("__global__") ||
            text.contains("KOKKOS_") || text.contains(" $ ");
  }
  return *known;
}

Location Sources::locate(clang::SourceLocation place) const {
  if (place.isInvalid()) return {};
  const auto [id, offset] = manager_.getDecomposedLoc(manager_.getFileLoc(place));
  Location location{file(id).path, manager_.getLineNumber(id, offset), manager_.getColumnNumber(id, offset)};
  const llvm::StringRef byte_order_mark = "\xEF\xBB\xBF";
  if (location.line == 1 && offset >= byte_order_mark.size() &&
      manager_.getBufferData(id).starts_with(byte_order_mark)) {
    location.column -= static_cast<unsigned>(byte_order_mark.size());
  }
  return location;
}

}  // namespace check
