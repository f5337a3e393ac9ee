#pragma once

#include <string_view>

namespace coalesce {

// "cuBLAS" for libcublasLt.so.13, in any folder. Empty unless it is a library that its user cannot rebuild.
std::string_view library_in_file(std::string_view path);

}  // namespace coalesce
