#pragma once

#include <string_view>
#include <vector>

#include "binary/code_image.hpp"

namespace coalesce {

bool is_fatbin(std::string_view bytes);

// Appends the images of a run of fatbins, each of which is a new unit. Throws InputError.
void read_fatbins(std::string_view bytes, bool relocatable, std::vector<CodeImage>& images);

}  // namespace coalesce
