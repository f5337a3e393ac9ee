#pragma once

#include <string>
#include <vector>

namespace check {

#if defined(_WIN32)
inline constexpr bool runs_on_windows = true;
#else
inline constexpr bool runs_on_windows = false;
#endif

struct CudaToolkit {
  std::string include;   // empty if there is none
  unsigned version = 0;  // as CUDA_VERSION

  unsigned default_target() const { return version >= 13000 ? 75 : 52; }
  // What -arch=all or -arch=all-major builds.
  std::vector<unsigned> all_targets(bool major_only) const;
};

// Reads the toolkit installed at `root`, if there is one.
CudaToolkit toolkit_at(const std::string& root);

// The headers that views are parsed against.
struct Toolchain {
  std::string shims;
  std::string clang_resources;
  std::string mingw;                     // empty if not installed
  std::vector<std::string> cxx_library;  // libstdc++, which the Windows views borrow
  std::string gcc_headers;               // for those that Clang lacks, such as omp.h; may be empty
  std::string sysroot;                   // that holds the C library, if that is not the system's
  CudaToolkit cuda;
  bool cuda_was_named = false;       // then it wins over a command's own
  bool libraries_are_users = false;  // --own-libraries

  bool can_view_windows() const { return runs_on_windows || (!mingw.empty() && !cxx_library.empty()); }
};

// Takes the C and C++ libraries from a compiler that has its own, as conda's does.
void use_libraries_of(const std::string& compiler, Toolchain& toolchain);

struct ToolchainPaths {
  std::string cuda;
  std::string mingw;
  std::string clang_resources;
  bool libraries_are_users = false;
};

// Takes the paths given, and looks in the usual places for the rest. Throws InputError.
Toolchain find_toolchain(const char* argv0, const ToolchainPaths& given);

inline constexpr const char* no_cuda_advice =
    "no CUDA toolkit was found: put nvcc on PATH, or give --cuda-path";
inline constexpr const char* no_mingw_advice =
    "the Windows views need libstdc++'s and mingw-w64's headers: install g++ and mingw-w64-common, or give "
    "--mingw-headers";

}  // namespace check
