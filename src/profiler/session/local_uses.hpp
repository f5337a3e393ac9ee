#pragma once

#include <filesystem>

#include "binary/line_table.hpp"
#include "recording/access_profile.hpp"

namespace coalesce {

// Reads from the machine code why each local access is there, and adds the spills, which no engine sees.
void add_local_uses(const std::filesystem::path& cubin_file, const std::string& symbol,
                    const LineTable& lines, AccessProfile& profile);

}  // namespace coalesce
