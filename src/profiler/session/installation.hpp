#pragma once

#include <filesystem>
#include <optional>

namespace coalesce {

// Our own file of that name, such as the collector.
std::filesystem::path installed_file(const char* name);

// The newest CUDA release that the driver can run, as 13000 for 13.0; none if there is no driver.
std::optional<int> driver_version();

// NVIDIA's libraries that the driver can work with. None leaves the search to the loader.
std::optional<std::filesystem::path> find_cupti();
std::optional<std::filesystem::path> find_sanitizer();

bool has_address_engine();

}  // namespace coalesce
