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

}  // namespace coalesce
