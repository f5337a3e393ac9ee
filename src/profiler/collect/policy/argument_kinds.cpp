#include "collect/policy/argument_kinds.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "common/gpu_traits.hpp"

namespace coalesce {
namespace {

std::uint64_t mix_in(std::uint64_t hash, std::uint64_t value) {
  return std::rotl((hash + value) * 0x9e3779b97f4a7c15U, 29);
}

// Linux maps memory at the top of 47 or 48 bits. A pointer elsewhere passes for scalars, which costs only
// samples.
bool is_high_half_of_pointer(std::uint32_t word) { return word >> 12U == 0x7 || word >> 12U == 0xf; }

}  // namespace

void ArgumentKinds::Word::take(std::uint32_t value) {
  if (exact_count > 0 && value == last) return;
  const std::uint32_t before = std::exchange(last, value);
  const auto known = std::span(exact).first(exact_count);
  kind = static_cast<std::uint8_t>(std::ranges::find(known, value) - known.begin());
  if (kind < exact_count) return;
  if (exact_count < most_exact) {
    exact.at(exact_count++) = value;
    return;
  }
  const auto [smaller, larger] = std::minmax(before, value);
  const bool creeps = larger - smaller <= smaller / 2;
  kind = static_cast<std::uint8_t>(most_exact + (creeps ? 0 : 1 + std::bit_width(value)));
}

std::uint32_t ArgumentKinds::number_of(std::uint64_t buffers) {
  const auto number =
      static_cast<std::uint32_t>(std::ranges::find(known_buffers_, buffers) - known_buffers_.begin());
  if (number == known_buffers_.size() && number < most_exact) known_buffers_.push_back(buffers);
  return number;
}

ArgumentKind ArgumentKinds::kind_of(std::span<const std::uint32_t> words) {
  if (std::ranges::equal(words, last_)) return kind_;
  last_.assign(words.begin(), words.end());
  words_.resize(words.size());
  std::uint64_t scalars = 0, buffers = 0;
  bool is_mixed = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const bool is_pointer = (i | 1U) < words.size() && is_high_half_of_pointer(words[i | 1U]);
    if (is_pointer) buffers = mix_in(buffers, words[i]);
    words_[i].take(!is_pointer ? words[i] : i % 2 == 0 ? words[i] % common::sector_bytes : ~0U);
    scalars = mix_in(scalars, words_[i].kind);
    is_mixed = is_mixed || words_[i].kind >= most_exact;
  }
  return kind_ = {static_cast<std::uint32_t>(scalars), is_mixed, number_of(buffers)};
}

ArgumentKind ArgumentKinds::kind_of_opaque(std::span<const std::uint32_t> words) {
  std::uint64_t hash = 0;
  for (const std::uint32_t word : words) hash = mix_in(hash, word);
  return {.buffers = number_of(hash)};
}

}  // namespace coalesce
