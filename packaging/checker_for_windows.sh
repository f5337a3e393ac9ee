# Part of ./dev: compiles every source of aligned-check and of its tests with mingw-w64. Debian has no Clang libraries
# for Windows, so nothing is linked or run.

compile_checker_for_windows() {
  local folder=$PWD/build-windows/checker llvm name sources
  llvm=$(llvm-config-19 --includedir)
  # Only these may come from /usr/include, whose C library is Linux's.
  mkdir -p "$folder/include/llvm/Config"
  for name in CLI fmt gmock gtest nlohmann pugiconfig.hpp pugixml.hpp; do ln -sfn "/usr/include/$name" "$folder/include/$name"; done
  sed '/define LLVM_ON_UNIX/d' "$llvm/llvm/Config/llvm-config.h" >"$folder/include/llvm/Config/llvm-config.h"

  # As in the build, each folder is one translation unit. Only process.cpp is for POSIX alone.
  rm -f "$folder"/*.cpp
  for sources in $(find src/check src/common -type d) tests/check; do
    find "$sources" -maxdepth 1 -name '*.cpp' ! -path src/common/process.cpp -printf '#include "%p"\n' |
      sort >"$folder/${sources//\//_}.cpp"
  done
  echo "dev: compiling aligned-check for Windows" >&2
  find "$folder" -name '*.cpp' -size +0 -print0 | xargs -0 -P "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" -I{} \
    x86_64-w64-mingw32-g++-posix -std=c++20 -c {} -o {}.o -Wa,-mbig-obj -Wall -Wextra -Wpedantic -Wshadow -Werror \
    -Wno-missing-field-initializers -I. -Isrc -isystem "$folder/include" -isystem "$llvm" \
    -DNOMINMAX -DNOGDI -DWIN32_LEAN_AND_MEAN \
    -D{ALIGNED_VERSION,ALIGNED_SHIMS_FROM_BIN,ALIGNED_LLVM_LIBRARY_DIR,CHECK_PROGRAM,SOURCE_DIR,CXX_COMPILER,CUDA_BIN_DIR}='"none"'
}
