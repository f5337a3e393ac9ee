#include "recording/library_files.hpp"

#include <array>
#include <utility>

namespace coalesce {

std::string_view library_in_file(std::string_view path) {
  // A constant, since the collector may ask while the program's statics are being destroyed.
  static constexpr auto by_prefix =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"libcublas", "cuBLAS"},
                                                                    {"libcudnn", "cuDNN"},
                                                                    {"libcufft", "cuFFT"},
                                                                    {"libcurand", "cuRAND"},
                                                                    {"libcusolver", "cuSOLVER"},
                                                                    {"libcusparse", "cuSPARSE"},
                                                                    {"libnpp", "NPP"},
                                                                    {"libcutensor", "cuTENSOR"},
                                                                    {"libnvjpeg", "nvJPEG"},
                                                                    {"libtorch_", "PyTorch"},
                                                                    {"xla_cuda", "XLA"}});
  const std::string_view name = path.substr(path.rfind('/') + 1);
  for (const auto& [prefix, library] : by_prefix) {
    if (name.starts_with(prefix)) return library;
  }
  return {};
}

}  // namespace coalesce
