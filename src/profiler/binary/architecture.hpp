#pragma once

#include <string_view>

#include "common/architecture.hpp"

namespace coalesce {

using common::Architecture;
using common::parse_architecture;

// The capability named by --gpu: 90 for sm_90. Throws InputError.
unsigned parse_gpu(std::string_view text);

struct PtxVersion {
  unsigned major = 0, minor = 0;

  auto operator<=>(const PtxVersion&) const = default;
};

}  // namespace coalesce
