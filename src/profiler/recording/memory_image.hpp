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

  struct Part {
    // Null unless the part holds all `size` bytes.
    const char* at(std::uint64_t wanted, std::uint64_t size) const {
      return wanted >= offset && size <= kept.size() && wanted - offset <= kept.size() - size
                 ? kept.data() + (wanted - offset)
                 : nullptr;
    }

    std::uint64_t offset = 0;
    std::string_view kept;
  };

  // The only one that could hold that byte.
  Part part_near(std::uint64_t offset) const {
    if (is_whole()) return {0, kept};
    const std::uint64_t size = kept.size() / windows, window = offset / (bytes / windows);
    if (offset >= bytes - size || window + 1 >= windows)
      return {bytes - size, kept.substr(kept.size() - size)};
    return {window * (bytes / windows), kept.substr(window * size, size)};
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
