#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

// The search for a CUDA toolkit's files. Toolkits are tried in this order: CUDA_PATH, CUDA_HOME, that of the
// nvcc on the PATH, CONDA_PREFIX, /usr/local/cuda and /opt/cuda. A search may run nvcc.
namespace common {

// Whether a file that was found will do. Without one, any will.
using Suits = std::function<bool(const std::filesystem::path&)>;

// The first toolkit that holds one of these relative paths gives the result.
std::optional<std::filesystem::path> find_in_toolkit(const std::vector<std::filesystem::path>& choices,
                                                     const Suits& suits = {});

// The same in NVIDIA's pip packages: those beside our own wheel, in VIRTUAL_ENV, in CONDA_PREFIX, and those
// that the python3 on the PATH can import, which is run to say so.
std::optional<std::filesystem::path> find_in_pip_packages(const std::vector<std::filesystem::path>& choices,
                                                          const Suits& suits = {});

// Such as "ptxas". The PATH comes first.
std::optional<std::filesystem::path> find_toolkit_program(const std::string& name);

// Such as "libcupti.so.13". The packages beside our own wheel come first, since its extras chose them. Then
// come the toolkits, and then pip's other packages.
std::optional<std::filesystem::path> find_toolkit_library(const std::string& name, const Suits& suits = {});

// Where a toolkit may keep cuda_runtime.h, for find_in_toolkit.
std::vector<std::filesystem::path> runtime_header_paths();

// If pip installed this program, as PACKAGES/aligned_cuda/bin/NAME.
std::optional<std::filesystem::path> packages_holding_our_wheel();

std::optional<std::filesystem::path> find_on_path(const std::string& program);

}  // namespace common
