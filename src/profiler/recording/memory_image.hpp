#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace coalesce {

// A stretch of memory or a file: all of it, or else evenly spread windows that include both ends.
struct MemoryImage {
  static constexpr std::uint64_t windows = 16;

  // How much of `bytes` to keep, when there is room for `room`.
  static std::uint64_t bytes_to_keep(std::uint64_t bytes, std::uint64_t room) {
    return bytes <= room ? bytes : room / windows * windows;
  }

  // Calls `visit(offset, size)` for each part that is kept, in the order in which they are stored.
  static void for_each_part(std::uint64_t bytes, std::uint64_t kept_bytes, const auto& visit) {
    const std::uint64_t parts = kept_bytes == bytes ? 1 : windows;
    for (std::uint64_t i = 0; i < parts; ++i) {
      const std::uint64_t size = kept_bytes / parts;
      visit(i + 1 == parts ? bytes - size : i * (bytes / windows), size);
    }
  }

  bool is_whole() const { return kept.size() == bytes; }

  // Null unless all `size` bytes were kept.
  const char* at(std::uint64_t offset, std::uint64_t size) const {
    if (offset > bytes || size > bytes - offset) return nullptr;
    if (is_whole()) return kept.data() + offset;
    const std::uint64_t window_bytes = kept.size() / windows;
    if (bytes - offset <= window_bytes) return kept.data() + kept.size() - (bytes - offset);
    const std::uint64_t window = offset / (bytes / windows), within = offset % (bytes / windows);
    if (window + 1 >= windows || within + size > window_bytes) return nullptr;
    return kept.data() + window * window_bytes + within;
  }

  std::string_view kept;
  std::uint64_t bytes = 0;  // of the whole stretch
};

// Shares out a bounded room among any number of images, so that early ones are large and none is empty.
class ImageBudget {
 public:
  explicit ImageBudget(std::uint64_t bytes) : left_(bytes) {}

  // Returns how much of a stretch of `bytes` may be kept.
  std::uint64_t take(std::uint64_t bytes) {
    constexpr std::uint64_t least_room = 8U << 10U;
    const std::uint64_t kept = MemoryImage::bytes_to_keep(bytes, std::max(left_ / 4, least_room));
    left_ -= std::min(left_, kept);
    return kept;
  }

 private:
  std::uint64_t left_;
};

}  // namespace coalesce
