#pragma once

#include <string>

#include "binary/code_image.hpp"

namespace coalesce {

// The newest PTX that a driver compiles; `driver_version` is cuDriverGetVersion's, 13000 for CUDA 13.0.
PtxVersion newest_ptx_of_driver(unsigned driver_version);

// "R570 (CUDA 12.8)": the oldest driver that compiles this PTX.
std::string oldest_driver_for(PtxVersion ptx);

}  // namespace coalesce
