#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>

#include "model/ptx/instruction.hpp"
#include "recording/launch.hpp"

namespace coalesce::model {

using LaneMask = std::uint32_t;
using Lanes = std::array<std::uint64_t, warp_size>;

constexpr LaneMask all_lanes = ~LaneMask{0};

inline bool has_lane(LaneMask mask, unsigned lane) { return (mask >> lane & 1U) != 0; }
inline unsigned first_lane(LaneMask mask) {
  return static_cast<unsigned>(std::countr_zero(mask)) % warp_size;
}

LaneMask lanes_where(const auto& holds) {
  LaneMask mask = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) mask |= LaneMask{holds(lane)} << lane;
  return mask;
}

Lanes for_lanes(const auto& function) {
  Lanes result;
  for (unsigned lane = 0; lane < warp_size; ++lane) result[lane] = function(lane);
  return result;
}

// What a value was computed from.
struct Origin {
  enum Trait : std::uint32_t {
    thread_index = 1,
    block_index = 2,
    // Why a value is not exact.
    loaded_data = 4,
    grid_size = 8,
    unevaluated = 16,  // an instruction, or a memory cell, that the model does not follow
    long_loop = 32,
    // Taken to be the same in all lanes, which will do for a loop but not for an address.
    trip_count = 64,
    index_dropped = 128,  // by a presumed choice, such as max(i, first)
  };
  static constexpr std::uint32_t indices = thread_index | block_index;
  static constexpr std::uint32_t presumed_uniform = trip_count | index_dropped;

  std::uint32_t traits = 0;
  std::uint64_t arguments = 0;  // a bit per unknown argument; see Arguments

  bool has(std::uint32_t trait) const { return (traits & trait) != 0; }
  Origin operator|(const Origin& other) const { return {traits | other.traits, arguments | other.arguments}; }
  Origin& operator|=(const Origin& other) { return *this = *this | other; }
  bool operator==(const Origin&) const = default;
};

// What a value may be an offset from: the low bits are unknown arguments that may be pointers.
namespace base {
constexpr unsigned argument_bits = 60;
constexpr std::uint64_t own_memory = std::uint64_t{1} << 60U;  // local memory and parameters
constexpr std::uint64_t on_chip = std::uint64_t{1} << 61U;     // shared and constant memory
constexpr std::uint64_t global = std::uint64_t{1} << 62U;
constexpr std::uint64_t loaded = std::uint64_t{1} << 63U;
}  // namespace base

// A register of a whole warp. Lane i holds lanes[i] + U, where U is one unknown multiple of 2^step_bits that
// all lanes share. That is enough to tell that `row[n * 32 + lane]` is coalesced for any n. A true predicate
// is all ones.
struct Value {
  static constexpr unsigned no_step = 64;

  Lanes lanes{};
  LaneMask unknown = 0;   // lanes about which nothing is known
  LaneMask presumed = 0;  // unknown lanes of a predicate, holding what passing a bounds guard implies
  unsigned step_bits = no_step;
  Origin origin;
  std::uint64_t bases = 0;

  bool has_step() const { return step_bits < no_step; }
  bool is_exact(LaneMask active) const { return !has_step() && (unknown & active) == 0; }
  bool is_uniform(LaneMask active) const;
  // Of a uniform value: how many low bits are certainly zero.
  unsigned zero_bits(LaneMask active) const;
  bool operator==(const Value&) const = default;
};

Value exactly(std::uint64_t number);
Value same_in_all_lanes(Origin origin);
Value wholly_unknown(Origin origin);

// As std::make_shared, from this thread's pool: malloc would take a fifth of the model's time.
std::shared_ptr<Value> share(const Value& value);

// Reads the low bits of a register as a type.
class Extension {
 public:
  Extension(unsigned bits, bool is_signed)
      : mask_(bits == 0 || bits >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << bits) - 1),
        sign_(is_signed ? mask_ ^ mask_ >> 1U : 0) {}
  explicit Extension(ptx::Type type) : Extension(type.bits, type.is_signed()) {}

  std::uint64_t operator()(std::uint64_t bits) const { return ((bits & mask_) ^ sign_) - sign_; }

 private:
  std::uint64_t mask_, sign_;
};

// The value as 64 bits. An index with an unknown term is taken not to overflow 32 bits within a warp.
Value widened(const Value& value, ptx::Type type, LaneMask active);

// What is not known about a choice between two values.
struct Doubt {
  bool per_lane = false;  // lanes may choose differently
  Origin origin;

  Doubt operator|(const Doubt& other) const { return {per_lane || other.per_lane, origin | other.origin}; }
};

// `first` in its lanes and `second` in its lanes; a lane in both may hold either.
Value joined(const Value& first, LaneMask first_lanes, const Value& second, LaneMask second_lanes,
             const Doubt& doubt);

}  // namespace coalesce::model
