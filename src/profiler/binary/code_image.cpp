#include "binary/code_image.hpp"

#include <fmt/format.h>
#include <lz4.h>
#include <zstd.h>

#include "recording/input_error.hpp"

namespace coalesce {
namespace {

[[noreturn]] void refuse(const CodeImage& image, std::string_view why) {
  throw InputError(
      fmt::format("the compressed code for sm_{} is damaged: {}", image.architecture.digits(), why));
}

// Sizes are checked against the most that the format can expand, before memory is spent on them.
void reserve(const CodeImage& image, std::uint64_t highest_ratio, std::string& buffer) {
  if (image.bytes > image.stored.size() * highest_ratio) refuse(image, "its stated size is impossible");
  buffer.resize(image.bytes);
}

void decompress_lz4(const CodeImage& image, std::string& buffer) {
  reserve(image, 255, buffer);
  const int size =
      LZ4_decompress_safe(image.stored.data(), buffer.data(), static_cast<int>(image.stored.size()),
                          static_cast<int>(buffer.size()));
  if (size < 0 || static_cast<std::uint64_t>(size) != image.bytes) refuse(image, "LZ4 cannot decode it");
}

void decompress_zstd(const CodeImage& image, std::string& buffer) {
  const auto stated = ZSTD_getFrameContentSize(image.stored.data(), image.stored.size());
  if (stated != ZSTD_CONTENTSIZE_UNKNOWN && stated != image.bytes) refuse(image, "its two sizes disagree");
  reserve(image, 32768, buffer);
  const std::size_t size =
      ZSTD_decompress(buffer.data(), buffer.size(), image.stored.data(), image.stored.size());
  if (ZSTD_isError(size) != 0) refuse(image, ZSTD_getErrorName(size));
  if (size != image.bytes) refuse(image, "it is shorter than stated");
}

}  // namespace

std::vector<std::span<const CodeImage>> units_of(const std::vector<CodeImage>& images) {
  std::vector<std::span<const CodeImage>> units;
  for (std::size_t begin = 0, end = 0; begin < images.size(); begin = end) {
    while (end < images.size() && images[end].unit == images[begin].unit) ++end;
    units.push_back(std::span(images).subspan(begin, end - begin));
  }
  return units;
}

std::string_view contents_of(const CodeImage& image, std::string& buffer) {
  if (const auto bytes = std::max<std::uint64_t>(image.bytes, image.stored.size());
      bytes > largest_image_bytes) {
    throw InputError(fmt::format("the code for sm_{} takes {} bytes; the limit for one module is {}",
                                 image.architecture.digits(), bytes, largest_image_bytes));
  }
  if (image.compression == Compression::lz4) decompress_lz4(image, buffer);
  if (image.compression == Compression::zstd) decompress_zstd(image, buffer);
  std::string_view contents = image.compression == Compression::none ? image.stored : buffer;
  if (image.kind == CodeKind::ptx) contents = contents.substr(0, contents.find('\0'));
  return contents;
}

}  // namespace coalesce
