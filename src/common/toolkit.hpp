#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// The search for a CUDA toolkit's files. Toolkits are tried in this order: CUDA_PATH, CUDA_HOME, that of the
// nvcc on the PATH, CONDA_PREFIX, /usr/local/cuda and /opt/cuda. A search may run nvcc.
namespace common {

// The first toolkit that holds one of these relative paths gives the result.
std::optional<std::filesystem::path> find_in_toolkit(const std::vector<std::filesystem::path>& choices);

// Such as "ptxas". The PATH comes first.
std::optional<std::filesystem::path> find_toolkit_program(const std::string& name);

// Such as "libcupti.so.13". After the toolkits come pip's packages in the active Python environment.
std::optional<std::filesystem::path> find_toolkit_library(const std::string& name);

// Where a toolkit may keep cuda_runtime.h, for find_in_toolkit.
std::vector<std::filesystem::path> runtime_header_paths();

std::optional<std::filesystem::path> find_on_path(const std::string& program);

}  // namespace common
