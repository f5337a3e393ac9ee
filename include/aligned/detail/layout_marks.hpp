#pragma once

// Reads the marks of layout_targets.hpp from the running program's own device code.

#include <charconv>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#if !defined(_WIN32)
#include <dlfcn.h>
#endif

namespace aligned::detail {

template <class Number>
Number number_at(const char* start, std::size_t offset) {
  Number number;
  std::memcpy(&number, start + offset, sizeof number);
  return number;
}

// A fatbin's header has its own size at byte 6, and that of its entries at byte 8.
inline std::string_view fatbin_at(const void* address) {
  const auto* start = static_cast<const char*>(address);
  return {start,
          number_at<std::uint16_t>(start, 6) + static_cast<std::size_t>(number_at<std::uint64_t>(start, 8))};
}

// The section of a loaded Windows program that holds its fatbins, whose name PE cuts to 8 letters.
inline std::string_view fatbins_of_module(const void* module) {
  const auto* base = static_cast<const char*>(module);
  const char* header = base + number_at<std::uint32_t>(base, 60);
  const char* section = header + 24 + number_at<std::uint16_t>(header, 20);
  for (unsigned left = number_at<std::uint16_t>(header, 6); left != 0; --left, section += 40) {
    if (std::string_view(section, 8) == ".nv_fatb")
      return {base + number_at<std::uint32_t>(section, 12), number_at<std::uint32_t>(section, 8)};
  }
  return {};
}

class layout_marks {
 public:
  explicit layout_marks(std::string_view fatbins) {
    constexpr std::string_view magic = "\x50\xED\x55\xBA";
    // The linker pads between the fatbins of different files.
    for (std::size_t start = 0; (start = fatbins.find(magic)) != std::string_view::npos;) {
      const std::string_view fatbin = fatbins.substr(start, fatbin_at(fatbins.data() + start).size());
      read_entries(fatbin.substr(number_at<std::uint16_t>(fatbin.data(), 6)));
      fatbins.remove_prefix(start + fatbin.size());
    }
  }

  std::size_t uncompressed_images() const { return uncompressed_.size(); }

  // Those of all the marks with this key and target. Compressed code is read only if the rest has none.
  std::vector<std::uint64_t> fingerprints(std::uint64_t key, std::uint64_t target) {
    for (; images_read_ < uncompressed_.size(); ++images_read_) read_code(uncompressed_[images_read_]);
    std::vector<std::uint64_t> found;
    for (;; compressed_.pop_back()) {
      for (const mark& each : marks_) {
        if (each.key == key && each.target == target) found.push_back(each.fingerprint);
      }
      if (!found.empty() || compressed_.empty()) return found;
      read_code(decompress(compressed_.back()));
    }
  }

 private:
  struct mark {
    std::uint64_t key, target, fingerprint;
  };

  struct compressed_code {
    std::string_view stored;
    std::size_t size;
    bool is_zstd;  // or LZ4
  };

  // NVIDIA does not document the format. The offsets are those of CUDA 12 and 13.
  void read_entries(std::string_view entries) {
    constexpr std::size_t smallest_header = 64;
    constexpr std::uint64_t lz4_flag = 0x2000, zstd_flag = 0x8000;
    while (entries.size() >= smallest_header) {
      const char* entry = entries.data();
      const std::size_t header = number_at<std::uint32_t>(entry, 4);
      if (header < smallest_header || header > entries.size()) return;
      const auto payload =
          entries.substr(header, static_cast<std::size_t>(number_at<std::uint64_t>(entry, 8)));
      const auto flags = number_at<std::uint64_t>(entry, 40);
      if ((flags & (lz4_flag | zstd_flag)) == 0) {
        uncompressed_.push_back(payload);
      } else {
        compressed_.push_back({payload.substr(0, number_at<std::uint32_t>(entry, 16)),
                               static_cast<std::size_t>(number_at<std::uint64_t>(entry, 56)),
                               (flags & zstd_flag) != 0});
      }
      entries.remove_prefix(header + payload.size());
    }
  }

  // A mark's mangled name ends in ILy<key>ELy<target>ELy<fingerprint>E.
  void read_code(std::string_view code) {
    constexpr std::string_view name = "aligned_layout_markI";
    for (std::size_t start = 0; (start = code.find(name)) != std::string_view::npos;) {
      code.remove_prefix(start + name.size());
      mark found{};
      if (take_argument(code, found.key) && take_argument(code, found.target) &&
          take_argument(code, found.fingerprint))
        marks_.push_back(found);
    }
  }

  static bool take_argument(std::string_view& code, std::uint64_t& value) {
    if (code.substr(0, 2) != "Ly") return false;
    const char* end = std::from_chars(code.data() + 2, code.data() + code.size(), value).ptr;
    code.remove_prefix(static_cast<std::size_t>(end - code.data()));
    if (code.substr(0, 1) != "E") return false;
    code.remove_prefix(1);
    return true;
  }

  // Through the system's library, so that a program links nothing more. Without one the result is empty.
  static std::string decompress([[maybe_unused]] const compressed_code& code) {
    std::string plain;
#if !defined(_WIN32)
    void* library = dlopen(code.is_zstd ? "libzstd.so.1" : "liblz4.so.1", RTLD_NOW);
    if (library == nullptr) return plain;
    plain.resize(code.size);
    if (code.is_zstd) {
      using function = std::size_t(void*, std::size_t, const void*, std::size_t);
      reinterpret_cast<function*>(dlsym(library, "ZSTD_decompress"))(plain.data(), plain.size(),
                                                                     code.stored.data(), code.stored.size());
    } else {
      using function = int(const char*, char*, int, int);
      reinterpret_cast<function*>(dlsym(library, "LZ4_decompress_safe"))(code.stored.data(), plain.data(),
                                                                         static_cast<int>(code.stored.size()),
                                                                         static_cast<int>(plain.size()));
    }
    dlclose(library);
#endif
    return plain;
  }

  std::vector<mark> marks_;
  std::vector<std::string_view> uncompressed_;
  std::size_t images_read_ = 0;
  std::vector<compressed_code> compressed_;
};

}  // namespace aligned::detail
