#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/architecture.hpp"

namespace coalesce {

using common::Architecture;

struct PtxVersion {
  unsigned major = 0, minor = 0;

  auto operator<=>(const PtxVersion&) const = default;
};

constexpr std::uint64_t largest_image_bytes = std::uint64_t{1} << 30U;

enum class CodeKind { machine_code, ptx, lto_ir };

enum class Compression { none, lz4, zstd };

// One build of one translation unit, as it lies in the file.
struct CodeImage {
  CodeKind kind = CodeKind::ptx;
  Architecture architecture;
  PtxVersion ptx_version;    // of PTX only
  std::size_t unit = 0;      // images of one unit are alternatives: the driver loads one of them
  bool relocatable = false;  // -rdc: input to the device linker
  std::string_view source;   // the source file's name, where nvcc kept it
  Compression compression = Compression::none;
  std::string_view stored;
  std::uint64_t bytes = 0;  // once decompressed
};

std::vector<std::span<const CodeImage>> units_of(const std::vector<CodeImage>& images);

// Null if no image of that kind has a suitable architecture.
const CodeImage* newest_image(std::span<const CodeImage> images, CodeKind kind, const auto& is_suitable) {
  const CodeImage* newest = nullptr;
  for (const CodeImage& image : images) {
    if (image.kind != kind || !is_suitable(image.architecture)) continue;
    if (newest == nullptr || image.architecture > newest->architecture) newest = &image;
  }
  return newest;
}

// The image's contents: a view of the file, or of `buffer` if it had to be decompressed. Throws InputError.
std::string_view contents_of(const CodeImage& image, std::string& buffer);

}  // namespace coalesce
