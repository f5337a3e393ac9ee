#include "binary/architecture.hpp"

#include <fmt/format.h>

#include "recording/input_error.hpp"

namespace coalesce {

unsigned parse_gpu(std::string_view text) {
  const auto architecture = parse_architecture(text);
  if (!architecture) {
    throw InputError(fmt::format("--gpu {}: expected a compute capability, such as sm_90", text));
  }
  return architecture->number;
}

PtxVersion newest_ptx_of_driver(unsigned driver_version) {
  const unsigned major = driver_version / 1000;
  const unsigned minor = driver_version % 1000 / 10;
  // CUDA M.N brings PTX (M-4).N, except where a release brought none, or one more.
  if (major == 12 && minor == 6) return {8, 5};
  if (major == 12 && minor >= 7) return {8, minor - 1};
  if (major == 10) return {6, minor + 3};
  return {major > 4 ? major - 4 : 0, minor};
}

}  // namespace coalesce
