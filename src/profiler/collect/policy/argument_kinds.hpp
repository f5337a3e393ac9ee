#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace coalesce {

struct ArgumentKind {
  std::uint32_t key = 0;      // of the scalars, and of each pointer's place in its sector
  bool is_mixed = false;      // other values share this key
  std::uint32_t buffers = 0;  // the first four sets of pointers have a number each, and the rest share one
};

// Sorts the arguments of a kernel's launches into a few kinds. The first four values of each word stand
// alone, as an axis needs. Later ones go by their power of two, as a stride or a size needs, but those that
// creep on from the last, like a step or a time, are all one.
class ArgumentKinds {
 public:
  // Every call has as many words.
  ArgumentKind kind_of(std::span<const std::uint32_t> words);

  // For a library's kernel, whose parameters hold stray bytes that differ in every launch.
  ArgumentKind kind_of_opaque(std::span<const std::uint32_t> words);

 private:
  static constexpr std::uint8_t most_exact = 4;

  struct Word {
    std::array<std::uint32_t, most_exact> exact{};
    std::uint32_t last = 0;
    std::uint8_t exact_count = 0;
    std::uint8_t kind = 0;  // of its last value; below `most_exact`, the index of that value

    void take(std::uint32_t value);
  };

  std::uint32_t number_of(std::uint64_t buffers);

  std::vector<std::uint32_t> last_;
  std::vector<std::uint64_t> known_buffers_;
  std::vector<Word> words_;
  ArgumentKind kind_;
};

}  // namespace coalesce
