#include "check/input/toolchain.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "check/core/finding.hpp"
#include "check/core/source_text.hpp"
#include "common/toolkit.hpp"
#if !defined(_WIN32)
#include "common/process.hpp"
#endif

namespace check {
namespace {

namespace fs = llvm::sys::fs;

std::string prefix_of_program(const std::string& name) {
  const auto program = common::find_on_path(name);
  return program ? folder_of(folder_of(full_path(program->string()))) : "";
}

std::string first_holding(const std::string& file, const std::vector<std::string>& directories) {
  for (const std::string& directory : directories) {
    if (!directory.empty() && fs::exists(llvm::Twine(directory) + "/" + file)) return full_path(directory);
  }
  return "";
}

std::string given_or_found(const char* option, const std::string& given, const std::string& file,
                           const std::vector<std::string>& usual) {
  if (given.empty()) return first_holding(file, usual);
  std::string directory = first_holding(file, {given});
  if (directory.empty()) throw InputError(std::string(option) + ": '" + given + "' has no " + file);
  return directory;
}

std::vector<std::string> subdirectories(const std::string& directory) {
  std::vector<std::string> found;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(directory, error))
    found.push_back(entry.path().string());
  return found;
}

std::vector<std::string> newest_cxx_library() {
  std::string generic;
  for (const std::string& directory : subdirectories("/usr/include/c++")) {
    const bool newer = llvm::StringRef(directory).compare_numeric(generic) > 0;
    if (newer && fs::exists(directory + "/bits/stl_vector.h")) generic = directory;
  }
  if (generic.empty()) return {};
  // Its configuration is in /usr/include/TRIPLE/c++/N on Debian, and in /usr/include/c++/N/TRIPLE elsewhere.
  std::vector<std::string> candidates = subdirectories(generic);
  const std::string tail = "/c++/" + llvm::sys::path::filename(generic).str();
  for (const std::string& directory : subdirectories("/usr/include")) candidates.push_back(directory + tail);
  const std::string configuration = first_holding("bits/c++config.h", candidates);
  if (configuration.empty()) return {};
  return {generic, configuration, generic + "/backward"};
}

std::string find_gcc_headers() {
  std::vector<std::string> candidates;
  for (const std::string& triple : subdirectories("/usr/lib/gcc")) {
    for (const std::string& version : subdirectories(triple)) candidates.push_back(version + "/include");
  }
  return first_holding("omp.h", candidates);
}

CudaToolkit toolkit_with(const std::filesystem::path& runtime_header) {
  CudaToolkit toolkit{full_path(runtime_header.parent_path().string())};
  const std::string header = toolkit.include + "/cuda_runtime_api.h";
  llvm::StringRef(read_file(header))
      .split("#define CUDART_VERSION")
      .second.ltrim()
      .consumeInteger(10, toolkit.version);
  if (toolkit.version == 0) throw InputError("'" + header + "' does not define CUDART_VERSION");
  return toolkit;
}

CudaToolkit find_cuda(const std::string& given) {
  if (given.empty()) {
    auto header = common::find_in_toolkit(common::runtime_header_paths());
    // PyTorch brings the runtime's headers without the compiler's, which they include.
    const auto is_whole = [](const std::filesystem::path& found) {
      return std::filesystem::exists(found.parent_path() / "crt");
    };
    if (!header) header = common::find_in_pip_packages(common::runtime_header_paths(), is_whole);
    return header ? toolkit_with(*header) : CudaToolkit();
  }
  CudaToolkit toolkit = toolkit_at(given);
  if (toolkit.include.empty()) throw InputError("--cuda-path: '" + given + "' has no include/cuda_runtime.h");
  return toolkit;
}

}  // namespace

CudaToolkit toolkit_at(const std::string& root) {
  for (const std::filesystem::path& header : common::runtime_header_paths()) {
    if (!root.empty() && fs::exists((root / header).string())) return toolkit_with(root / header);
  }
  return {};
}

std::vector<unsigned> CudaToolkit::all_targets(bool major_only) const {
  std::vector<unsigned> targets{75, 80, 86, 87, 89, 90};
  if (version < 13000) targets.insert(targets.begin(), {50, 52, 53, 60, 61, 62, 70, 72});
  if (version >= 12080) targets.insert(targets.end(), {100, version < 13000 ? 101U : 110U, 120});
  if (version >= 12090) targets.insert(targets.end(), {103, 121});
  if (version >= 13000) targets.push_back(88);
  const unsigned oldest = targets.front();
  if (major_only)
    std::erase_if(targets, [&](unsigned target) { return target != oldest && target % 10 != 0; });
  return targets;
}

#if !defined(_WIN32)
void use_libraries_of(const std::string& compiler, Toolchain& toolchain) {
  const std::string listing = common::run_process({compiler, "-E", "-v", "-xc++", "/dev/null"}).output;
  std::vector<std::string> folders;
  for (const llvm::StringRef line : llvm::split(listing, '\n')) {
    if (line.starts_with(" /") && fs::is_directory(line.trim()))
      folders.push_back(full_path(line.trim().str()));
  }
  for (const llvm::StringRef folder : folders) {
    if (folder.contains("/c++")) toolchain.cxx_library.push_back(folder.str());
    if (folder.ends_with("/usr/include")) toolchain.sysroot = folder_of(folder_of(folder.str()));
  }
  toolchain.gcc_headers = first_holding("omp.h", folders);
}
#endif

Toolchain find_toolchain(const char* argv0, const ToolchainPaths& given) {
  static int address_in_this_program = 0;
  const std::string bin = folder_of(fs::getMainExecutable(argv0, &address_in_this_program));
  Toolchain toolchain;

  const std::string shims = bin + "/" ALIGNED_SHIMS_FROM_BIN;
  toolchain.shims = first_holding("nvcc_prelude.h", {shims, bin + "/../share/aligned/shims"});
  if (toolchain.shims.empty()) {
    throw InputError("its own headers are missing from '" + full_path(shims) +
                     "'; install them with the program");
  }

  const std::string major = std::to_string(LLVM_VERSION_MAJOR);
  const std::string resources = "/clang/" + major;
  toolchain.clang_resources =
      given_or_found("--resource-dir", given.clang_resources, "include/stddef.h",
                     {bin + "/../lib" + resources, ALIGNED_LLVM_LIBRARY_DIR + resources,
                      prefix_of_program("clang-" + major) + "/lib" + resources,
                      prefix_of_program("clang") + "/lib" + resources});
  if (toolchain.clang_resources.empty()) {
    throw InputError("Clang's built-in headers were not found: install libclang-common-" + major +
                     "-dev, or give --resource-dir");
  }

  toolchain.mingw =
      given_or_found("--mingw-headers", given.mingw, "_mingw.h",
                     {toolchain.shims + "/../mingw", "/usr/share/mingw-w64/include",
                      "/usr/x86_64-w64-mingw32/include", "/usr/x86_64-w64-mingw32/sys-root/mingw/include"});
  toolchain.cxx_library = newest_cxx_library();
  toolchain.gcc_headers = find_gcc_headers();
#if !defined(_WIN32)
  if (toolchain.cxx_library.empty()) use_libraries_of("g++", toolchain);
#endif
  toolchain.cuda = find_cuda(given.cuda);
  toolchain.cuda_was_named = !given.cuda.empty();
  toolchain.libraries_are_users = given.libraries_are_users;
  return toolchain;
}

}  // namespace check
