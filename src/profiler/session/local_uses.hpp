#pragma once

#include <filesystem>

#include "recording/access_profile.hpp"

namespace coalesce {

// Says why each measured access to local memory is there. `entry` is the source of the kernel's first
// instruction.
void add_local_uses(const std::filesystem::path& cubin_file, const std::string& symbol,
                    const std::vector<SourceLocation>& entry, AccessProfile& profile);

}  // namespace coalesce
