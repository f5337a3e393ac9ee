#include "recording/library_files.hpp"

#include <map>

namespace coalesce {

std::string_view library_in_file(std::string_view path) {
  static const std::map<std::string_view, std::string_view> by_prefix{
      {"libcublas", "cuBLAS"},  {"libcudnn", "cuDNN"},       {"libcufft", "cuFFT"},
      {"libcurand", "cuRAND"},  {"libcusolver", "cuSOLVER"}, {"libcusparse", "cuSPARSE"},
      {"libnpp", "NPP"},        {"libcutensor", "cuTENSOR"}, {"libnvjpeg", "nvJPEG"},
      {"libtorch_", "PyTorch"}, {"xla_cuda", "XLA"}};
  const std::string_view name = path.substr(path.rfind('/') + 1);
  for (const auto& [prefix, library] : by_prefix) {
    if (name.starts_with(prefix)) return library;
  }
  return {};
}

}  // namespace coalesce
