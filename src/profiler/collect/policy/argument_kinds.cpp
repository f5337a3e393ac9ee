#include "collect/policy/argument_kinds.hpp"

#include <algorithm>
#include <bit>

namespace coalesce {

void ArgumentKinds::Word::change(std::uint32_t last, std::uint32_t value) {
  const auto known = std::span(exact).first(exact_count);
  kind = static_cast<std::uint8_t>(std::ranges::find(known, value) - known.begin());
  if (kind < exact_count) return;
  if (exact_count < most_exact) {
    exact.at(exact_count++) = value;
    return;
  }
  const auto [smaller, larger] = std::minmax(last, value);
  const bool creeps = larger - smaller <= smaller / 2;
  kind = static_cast<std::uint8_t>(most_exact + (creeps ? 0 : 1 + std::bit_width(value)));
}

ArgumentKind ArgumentKinds::kind_of(std::span<const std::uint32_t> words) {
  if (std::ranges::equal(words, last_)) return kind_;
  last_.resize(words.size());
  words_.resize(words.size());
  kind_ = {};
  for (std::size_t i = 0; i < words.size(); ++i) {
    Word& word = words_[i];
    if (word.exact_count == 0 || words[i] != last_[i]) word.change(last_[i], words[i]);
    last_[i] = words[i];
    kind_.key = std::rotl((kind_.key + word.kind) * 0x9e3779b97f4a7c15U, 29);
    kind_.is_mixed = kind_.is_mixed || word.kind >= most_exact;
  }
  return kind_;
}

}  // namespace coalesce
