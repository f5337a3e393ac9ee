# Sets Clang_FOUND. Clang_DIR picks one installation; otherwise the oldest supported one is taken.
#
# Debian ships ClangConfig.cmake with the compiler, and loading it without the development packages is a fatal
# error. So a header is looked for first.

if(NOT Clang_DIR)
  set(prefixes "")
  foreach(version RANGE 19 30)
    list(APPEND prefixes "/usr/lib/llvm-${version}" "/usr/lib64/llvm${version}")
  endforeach()
  find_path(ALIGNED_CLANG_INCLUDE_DIR clang/Tooling/Tooling.h HINTS ${prefixes} PATH_SUFFIXES include)
  if(NOT ALIGNED_CLANG_INCLUDE_DIR OR NOT EXISTS "${ALIGNED_CLANG_INCLUDE_DIR}/llvm/Config/llvm-config.h")
    return()
  endif()
  cmake_path(GET ALIGNED_CLANG_INCLUDE_DIR PARENT_PATH clang_prefix)
endif()

enable_language(C)  # LLVMConfig.cmake probes its dependencies with the C compiler.
find_package(Clang CONFIG QUIET HINTS ${clang_prefix})
if(Clang_FOUND AND LLVM_VERSION_MAJOR LESS 19)
  set(Clang_FOUND OFF)
endif()
