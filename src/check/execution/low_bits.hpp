#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>

namespace check {

// An integer or address of which the lowest `known` bits are known. That is all that alignment depends on.
class LowBits {
 public:
  LowBits() = default;
  LowBits(std::uint64_t value, unsigned known) : known_(std::min(known, 64U)), value_(value & mask(known_)) {}
  static LowBits exactly(std::int64_t value) { return {static_cast<std::uint64_t>(value), 64}; }

  unsigned known() const { return known_; }
  std::optional<std::int64_t> exact() const {
    return known_ == 64 ? std::optional(static_cast<std::int64_t>(value_)) : std::nullopt;
  }
  std::optional<std::uint64_t> remainder(std::uint64_t divisor) const {
    if (!std::has_single_bit(divisor) || divisor - 1 > mask(known_)) return std::nullopt;
    return value_ & (divisor - 1);
  }
  std::optional<bool> is_nonzero() const {
    return value_ != 0 || known_ == 64 ? std::optional(value_ != 0) : std::nullopt;
  }

  // As stored in an integer of `width` bits.
  LowBits converted(unsigned width, bool is_signed) const {
    if (known_ < width || width == 0 || width >= 64) return *this;
    const std::uint64_t low = value_ & mask(width);
    return {is_signed && (low >> (width - 1)) != 0 ? low | ~mask(width) : low, 64};
  }

  // What is known whichever of the two it is.
  friend LowBits either(LowBits a, LowBits b) {
    return {a.value_, std::min({a.known_, b.known_, zeros_below(a.value_ ^ b.value_)})};
  }

  friend LowBits operator+(LowBits a, LowBits b) {
    return {a.value_ + b.value_, std::min(a.known_, b.known_)};
  }
  friend LowBits operator-(LowBits a, LowBits b) {
    return {a.value_ - b.value_, std::min(a.known_, b.known_)};
  }
  friend LowBits operator^(LowBits a, LowBits b) {
    return {a.value_ ^ b.value_, std::min(a.known_, b.known_)};
  }
  friend LowBits operator~(LowBits a) { return {~a.value_, a.known_}; }
  friend LowBits operator|(LowBits a, LowBits b) { return ~(~a & ~b); }
  friend LowBits operator*(LowBits a, LowBits b) {
    return {a.value_ * b.value_, std::min(a.known_ + b.known_zeros(), b.known_ + a.known_zeros())};
  }
  friend LowBits operator&(LowBits a, LowBits b) {
    const std::uint64_t zeros = (~a.value_ & mask(a.known_)) | (~b.value_ & mask(b.known_));
    return {a.value_ & b.value_, zeros_below(~(zeros | mask(std::min(a.known_, b.known_))))};
  }
  LowBits shifted_right(unsigned count) const {
    if (const auto value = exact()) return exactly(*value >> count);
    return {value_ >> count, known_ > count ? known_ - count : 0};
  }

 private:
  static std::uint64_t mask(unsigned bits) {
    return bits >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << bits) - 1;
  }
  static unsigned zeros_below(std::uint64_t value) { return static_cast<unsigned>(std::countr_zero(value)); }
  unsigned known_zeros() const { return std::min(known_, zeros_below(value_)); }

  unsigned known_ = 0;
  std::uint64_t value_ = 0;
};

}  // namespace check
