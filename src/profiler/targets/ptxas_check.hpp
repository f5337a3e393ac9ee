#pragma once

#include <filesystem>
#include <string>

#include "binary/code_image.hpp"

namespace coalesce {

struct PtxCheck {
  enum class Result { accepted, refused, not_checked };

  Result result = Result::not_checked;
  std::string message;  // ptxas's first error, or why it could not tell
};

// Has ptxas parse the PTX against the PTX's own target, without compiling it.
PtxCheck check_ptx(const std::filesystem::path& ptxas, const CodeImage& image);

}  // namespace coalesce
