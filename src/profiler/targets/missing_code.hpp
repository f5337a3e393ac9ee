#pragma once

#include <filesystem>
#include <string>

namespace coalesce {

struct MissingCode {
  std::string cause;  // "app has machine code for sm_80 and no PTX; an sm_90 GPU can run none of it"
  std::string fix;    // "build with -gencode arch=compute_90,code=sm_90 (in CMake, ...)"
};

// Words for a launch that found no code it could load. `capability` is 90 for an sm_90 GPU. If the file is
// unreadable, or its code does suit the GPU (so the kernel came from elsewhere), the cause says so; the fix
// is always given.
MissingCode explain_missing_code(const std::filesystem::path& file, unsigned capability);

}  // namespace coalesce
