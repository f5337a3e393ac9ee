#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include "check/input/view.hpp"

namespace check {
namespace {

using Arguments = std::vector<std::string>;

void add(Arguments& arguments, const Arguments& more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
}

void add_language(Arguments& arguments, const Unit& unit) {
  const bool is_c = unit.language == Language::c;
  // CUDA is read as C++: the prelude explains why.
  add(arguments, {"-x", is_c ? "c" : "c++"});
  const bool fits_language = !unit.standard.empty() && llvm::StringRef(unit.standard).contains("++") != is_c;
  if (fits_language || !is_c) arguments.push_back("-std=" + (fits_language ? unit.standard : "gnu++17"));
}

void add_windows(Arguments& arguments, const ViewRequest& request) {
  const View& view = request.view;
  const bool x86 = view.platform == Platform::windows_x86;
  const bool device = view.pass == Pass::device;
  if (device) {
    // Device code keeps the Itanium class layout, with Windows' scalars and bit-fields: what MinGW has.
    add(arguments, {"--target=x86_64-w64-windows-gnu", "-mms-bitfields", "-D_MSC_VER=1944", "-D_M_X64=100",
                    "-D_M_AMD64=100", "-D_MSVC_LANG=__cplusplus"});
  } else {
    add(arguments, {x86 ? "--target=i686-pc-windows-msvc" : "--target=x86_64-pc-windows-msvc", "-msse2"});
    // An old version here would break the library's headers; the user's files see the real one.
    arguments.emplace_back("-fms-compatibility-version=19.44");
  }
  add(arguments, {"-fms-extensions", "-fno-delayed-template-parsing",
                  fmt::format("-D{}_MSC_VER={}", user_macro_prefix, view.msvc_version)});
  if (runs_on_windows && request.toolchain.mingw.empty()) return;  // Clang finds Visual Studio's own headers

  add(arguments, {"-fgnuc-version=12", "-fno-ms-compatibility", "-D__declspec=__declspec", "-D__MINGW32__",
                  "-D__MSVCRT__", x86 ? "-D_X86_=1" : "-D__MINGW64__", "-nostdinc"});
  // Microsoft's C library has all of these, under any standard, and a printf that the toolkit can redeclare.
  add(arguments, {"-U__STRICT_ANSI__", "-D__USE_MINGW_ANSI_STDIO=0",
                  "-D_CRT_RAND_S=", "-D_Scanf_format_string_impl_=", "-D_Printf_format_string_impl_="});
  if (request.unit.language != Language::c)
    add(arguments, {"-D_CRT_SECURE_CPP_OVERLOAD_SECURE_NAMES=1", "-D_HAS_CXX17=(__cplusplus>201402L)",
                    "-D_HAS_CXX20=(__cplusplus>201703L)"});
  Arguments directories{request.toolchain.shims + "/windows"};
  if (request.unit.language != Language::c) add(directories, request.toolchain.cxx_library);
  // /usr/include comes last, for portable libraries such as Boost.
  add(directories, {request.toolchain.clang_resources + "/include", request.toolchain.mingw,
                    "/usr/local/include", "/usr/include"});
  for (const std::string& directory : directories) add(arguments, {"-idirafter", directory});
}

void add_linux(Arguments& arguments, const ViewRequest& request) {
  if (!request.unit.triple.empty()) arguments.push_back("--target=" + request.unit.triple);
  if (request.toolchain.sysroot.empty()) return;  // Clang finds the system's libraries
  arguments.push_back("--sysroot=" + request.toolchain.sysroot);
  for (const std::string& folder : request.toolchain.cxx_library)
    add(arguments, {"-stdlib++-isystem", folder});
}

void add_target_macros(Arguments& arguments, const View& view) {
  const Architecture seen = view.library_target.value_or(view.target);
  arguments.push_back(fmt::format("-D__CUDA_ARCH__={}0", seen.number));
  if (view.library_target) {
    arguments.push_back(fmt::format("-D{}__CUDA_ARCH__={}0", user_macro_prefix, view.target.number));
  }
  if (seen.scope != Architecture::Scope::portable)
    arguments.push_back(fmt::format("-D__CUDA_ARCH_FAMILY_SPECIFIC__={}0", seen.number));
  if (seen.scope == Architecture::Scope::exact) {
    add(arguments, {fmt::format("-D__CUDA_ARCH_SPECIFIC__={}0", seen.number),
                    fmt::format("-D__CUDA_ARCH_FEAT_SM{}_ALL", seen.number)});
  }
}

void add_nvcc_macros(Arguments& arguments, const ViewRequest& request) {
  const unsigned version = request.toolchain.cuda.version;
  std::string list;
  for (const Architecture& target : request.unit.targets) list += fmt::format(",{}0", target.number);
  if (list.empty()) list = fmt::format(",{}0", request.toolchain.cuda.default_target());
  add(arguments,
      {"-D__CUDACC__", "-D__NVCC__", "-D__CUDACC_VER_BUILD__=0", "-D__CUDA_ARCH_LIST__=" + list.substr(1)});
  for (const char* part : {"CUDACC", "CUDA_API"}) {
    arguments.push_back(fmt::format("-D__{}_VER_MAJOR__={}", part, version / 1000));
    arguments.push_back(fmt::format("-D__{}_VER_MINOR__={}", part, version % 1000 / 10));
  }
  if (request.unit.debug_device) arguments.emplace_back("-D__CUDACC_DEBUG__");
  if (request.view.nvrtc) arguments.push_back(fmt::format("-D{}__CUDACC_RTC__", user_macro_prefix));
  if (request.unit.relocatable) arguments.emplace_back("-D__CUDACC_RDC__");
  if (request.view.pass == Pass::device) add_target_macros(arguments, request.view);
}

// The project may build with an older toolkit than the one whose headers are read.
void add_removed_apis(Arguments& arguments, const ViewRequest& request) {
  const unsigned installed = request.toolchain.cuda.version;
  if (request.unit.cuda_version >= installed) return;
  add(arguments,
      {"-isystem", request.toolchain.shims + "/removed", fmt::format("-D__aligned_toolkit={}", installed)});
  const bool before_cuda_12 = request.unit.cuda_version != 0 && request.unit.cuda_version < 12000;
  if (request.unit.texture_references || before_cuda_12)
    arguments.emplace_back("-D__aligned_texture_references");
}

}  // namespace

std::vector<std::string> clang_arguments(const ViewRequest& request) {
  const Unit& unit = request.unit;
  const Toolchain& toolchain = request.toolchain;
  const View& view = request.view;

  Arguments arguments{"clang",
                      "-fsyntax-only",
                      "-w",
                      "-ferror-limit=0",
                      "-fno-spell-checking",
                      "-fdeclspec",
                      "-fdollars-in-identifiers",
                      "-fbracket-depth=1024",
                      "-ftemplate-backtrace-limit=4",
                      "-fno-caret-diagnostics",
                      "-resource-dir",
                      toolchain.clang_resources};
  // Errors in Clang that GCC, nvcc or MSVC let pass.
  add(arguments,
      {"-Wno-c++11-narrowing", "-Wno-register", "-Wno-non-pod-varargs", "-Wno-address-of-temporary",
       "-Wno-reserved-user-defined-literal", "-Wno-enum-constexpr-conversion", "-Wno-invalid-constexpr",
       "-Wno-missing-template-arg-list-after-template-kw", "-Wno-implicit-function-declaration",
       "-Wno-int-conversion", "-Wno-incompatible-function-pointer-types", "-Wno-implicit-int",
       "-Wno-dynamic-exception-spec", "-Wno-elaborated-enum-base", "-Wno-return-type",
       "-Wno-invalid-token-paste"});
  add_language(arguments, unit);
  if (view.on_windows()) {
    add_windows(arguments, request);
  } else {
    add_linux(arguments, request);
  }
  for (const std::string& flag : unit.cpu_flags) {
    if (!view.on_windows() || !flag.starts_with("-march=")) arguments.push_back(flag);
  }
  if (view.pass != Pass::device || unit.built_by_clang) add(arguments, unit.layout_flags);
  // Device code stores a long double as a double.
  if (view.pass == Pass::device) add(arguments, {"-Xclang", "-mlong-double-64"});
  if (unit.language == Language::cuda) {
    if (view.pass != Pass::plain_host) add_nvcc_macros(arguments, request);
    add(arguments, {"-Xclang", "-include", "-Xclang", toolchain.shims + "/nvcc_prelude.h"});
  }
  // Before the flags, in which CMake names the toolkit with -isystem.
  if (!toolchain.cuda.include.empty()) add_removed_apis(arguments, request);
  add(arguments, unit.flags);
  if (!toolchain.cuda.include.empty() && toolchain.cuda.include != "/usr/include") {
    add(arguments, {"-isystem", toolchain.cuda.include, "-isystem", toolchain.cuda.include + "/cccl"});
  }
  // In C, GCC's stdatomic.h would replace Clang's.
  if (!toolchain.gcc_headers.empty() && unit.language != Language::c)
    add(arguments, {"-idirafter", toolchain.gcc_headers});
  arguments.push_back(unit.file);
  return arguments;
}

}  // namespace check
