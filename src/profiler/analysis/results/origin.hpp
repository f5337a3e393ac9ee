#pragma once

#include <string>
#include <string_view>

#include "recording/recording.hpp"

namespace coalesce {

enum class Language {
  cuda,
  triton,
  numba,
  arrays,  // calls to PyTorch, CuPy or JAX
};

// Who wrote a kernel, and in what.
struct Origin {
  std::string_view library;  // empty if the user did
  Language language = Language::cuda;
  bool takes_strides = false;  // it walks its arrays as the caller laid them out
  bool takes_indices = false;
  bool runs_users_code = false;  // a library's kernel with the user's lambda in it

  bool has_users_code() const { return library.empty() || runs_users_code; }
};

Origin origin_of(const Kernel& kernel);

// A struct of the toolkit or of a library, which the user would not edit.
bool is_library_type(const std::string& name, const std::string& file);

// "aten::copy_" from the range that PyTorch's emit_nvtx makes; any other range as it is.
std::string operator_in(const std::string& range);

}  // namespace coalesce
