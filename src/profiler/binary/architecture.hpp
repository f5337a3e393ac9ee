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

// The newest PTX that a driver compiles; `driver_version` is cuDriverGetVersion's, 13000 for CUDA 13.0.
PtxVersion newest_ptx_of_driver(unsigned driver_version);

}  // namespace coalesce
