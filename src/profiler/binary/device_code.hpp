#pragma once

#include <filesystem>
#include <set>
#include <string_view>
#include <vector>

#include "binary/code_image.hpp"
#include "binary/mapped_file.hpp"
#include "recording/input_error.hpp"

namespace coalesce {

constexpr const char* no_device_code =
    "it holds no CUDA device code; if its kernels are in a shared library, name that library";

// The device code in an executable, library, archive, object, fatbin, cubin or PTX text, in the file's
// order. Nothing is decompressed. Throws InputError.
std::vector<CodeImage> find_device_code(std::string_view bytes);

// The mangled names of a unit's kernels, from its newest machine code, or else its PTX. Throws InputError.
std::set<std::string> kernel_symbols(std::span<const CodeImage> unit);

// By its name: libx.so, libx.so.1 or libx.a.
bool is_library(const std::filesystem::path& file);

// The capability named by --gpu: 90 for sm_90, and none for no text. Throws InputError.
std::optional<unsigned> parse_gpu(const std::string& text);

// Calls `read`, and puts the file's name before its errors.
auto naming_file(const std::string& file, const auto& read) try {
  return read();
} catch (const InputError& error) {
  throw InputError(file + ": " + error.what());
}

// The device code in a file, which it keeps open for the images' sake and names in its errors.
class DeviceCode {
 public:
  explicit DeviceCode(const std::filesystem::path& path);

  const std::vector<CodeImage>& images() const { return images_; }

 private:
  MappedFile file_;
  std::vector<CodeImage> images_;
};

}  // namespace coalesce
