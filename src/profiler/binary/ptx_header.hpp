#pragma once

#include <optional>
#include <string_view>

#include "binary/code_image.hpp"

namespace coalesce {

struct PtxHeader {
  PtxVersion version;
  Architecture target;
  bool debug = false;  // compiled with -G
};

std::string_view without_byte_order_mark(std::string_view text);

// Nothing if the text does not open with `.version`. Throws InputError if what follows is malformed.
std::optional<PtxHeader> read_ptx_header(std::string_view text);

}  // namespace coalesce
