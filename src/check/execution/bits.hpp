#pragma once

#include <llvm/Support/KnownBits.h>

#include <bit>

namespace check {

// An integer or address, of which some bits are known. Every value is held in 64 bits.
struct Bits : llvm::KnownBits {
  Bits() : KnownBits(64) {}
  Bits(KnownBits bits) : KnownBits(std::move(bits)) {}
  static Bits exactly(std::int64_t value) { return makeConstant({64, static_cast<std::uint64_t>(value)}); }
  static Bits multiple_of(std::uint64_t power_of_two) {
    Bits bits;
    bits.Zero = power_of_two - 1;
    return bits;
  }

  unsigned known_low_bits() const { return (Zero | One).countr_one(); }
  std::optional<std::int64_t> exact() const {
    return isConstant() ? std::optional(One.getSExtValue()) : std::nullopt;
  }
  std::optional<std::uint64_t> remainder(std::uint64_t divisor) const {
    if (!std::has_single_bit(divisor) || llvm::Log2_64(divisor) > known_low_bits()) return std::nullopt;
    return One.getZExtValue() % divisor;
  }
  std::optional<bool> is_nonzero() const { return ne(*this, exactly(0)); }
  // As stored in an integer of `width` bits.
  Bits converted(unsigned width, bool is_signed) const {
    if (width == 0 || width >= 64) return *this;
    return is_signed ? trunc(width).sext(64) : trunc(width).zext(64);
  }

  friend Bits operator+(const Bits& a, const Bits& b) { return computeForAddSub(true, false, false, a, b); }
  friend Bits operator-(const Bits& a, const Bits& b) { return computeForAddSub(false, false, false, a, b); }
};

}  // namespace check
