#pragma once

// How a UserBuild speaks with the library that it preloads into the build.
namespace coalesce::build_watch {

// Names a folder, in which each compiler and each make leaves a file. That holds the process's folder, the
// values of NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS, and its arguments, each ended by a zero byte.
constexpr const char* folder_variable = "COALESCE_BUILD_LOG";

constexpr const char* flags_variable = "COALESCE_BUILD_FLAGS";      // for nvcc
constexpr const char* headers_variable = "COALESCE_BUILD_HEADERS";  // a folder, for every compiler

// Endings, as in ".cu:.cpp:". To make and Ninja, such files seem as new as the file named `stamp_name` in the
// folder, so they are compiled again although nothing has touched them.
constexpr const char* renewed_variable = "COALESCE_BUILD_RENEWED";
constexpr const char* stamp_name = ".stamp";

}  // namespace coalesce::build_watch
