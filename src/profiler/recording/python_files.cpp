#include "recording/python_files.hpp"

#include <algorithm>
#include <array>

namespace coalesce {
namespace {

constexpr auto framework_packages =
    std::to_array<std::string_view>({"torch/", "functorch/", "cupy/", "cupyx/", "jax/", "jaxlib/", "triton/",
                                     "numba/", "numba_cuda/", "cuda/"});

// These tell a framework that runs from its source tree from a folder that is only named after it.
constexpr auto framework_folders = std::to_array<std::string_view>(
    {"/torch/_", "/torch/nn/", "/torch/autograd/", "/torch/optim/", "/torch/utils/", "/torch/cuda/",
     "/torch/fx/", "/torch/functional.py", "/cupy/_", "/jax/_src/", "/triton/runtime/", "/triton/backends/",
     "/numba/cuda/"});

// TORCHINDUCTOR_CACHE_DIR can move these files anywhere. Each is named "c" and a digest.
bool is_generated_by_inductor(std::string_view name) {
  constexpr std::size_t stem_length = 52;
  return name.starts_with('c') && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz234567") == stem_length;
}

}  // namespace

PythonFile kind_of_python_file(std::string_view path) {
  const auto holds = [&](std::string_view part) { return path.find(part) != std::string_view::npos; };
  for (const std::string_view folder : {"/site-packages/", "/dist-packages/"}) {
    if (!holds(folder)) continue;
    const std::string_view inside = path.substr(path.rfind(folder) + folder.size());
    const auto starts = [&](std::string_view package) { return inside.starts_with(package); };
    return std::ranges::any_of(framework_packages, starts) ? PythonFile::framework : PythonFile::package;
  }
  if (path.starts_with('<') || holds("/lib/python3.") || holds("/lib64/python3.") ||
      std::ranges::any_of(framework_folders, holds) ||
      is_generated_by_inductor(path.substr(path.rfind('/') + 1)))
    return PythonFile::framework;
  // An installed package's command is a stub that only calls its main function.
  return holds("/bin/") && !path.ends_with(".py") ? PythonFile::package : PythonFile::own;
}

}  // namespace coalesce
