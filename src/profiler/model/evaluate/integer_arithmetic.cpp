#include <algorithm>

#include "model/evaluate/lane_arithmetic.hpp"

namespace coalesce::model {
namespace {

using ptx::Instruction;
using ptx::Opcode;
using Word = std::uint64_t;
using Signed = std::int64_t;
__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

Word low_bits(Word count) { return count >= 64 ? ~Word{0} : (Word{1} << count) - 1; }

// Applies a function to every lane's inputs, read as the instruction's type. Results are kept sign-extended,
// so that the difference of two small numbers is the same in any width.
class Lanewise {
 public:
  Lanewise(const Instruction& instruction, const Inputs& inputs)
      : inputs_(inputs),
        read_(instruction.type),
        write_(instruction.type.bits * (instruction.has(ptx::flag::wide) ? 2U : 1U), true) {}

  template <class Function>
  Lanes operator()(const Function& function) const {
    const auto &a = inputs_[0]->lanes, &b = inputs_[1]->lanes, &c = inputs_[2]->lanes, &d = inputs_[3]->lanes;
    const Extension read = read_, write = write_;
    Lanes result;
    for (unsigned i = 0; i < warp_size; ++i) {
      if constexpr (std::is_invocable_v<Function, Word>) {
        result[i] = write(function(read(a[i])));
      } else if constexpr (std::is_invocable_v<Function, Word, Word>) {
        result[i] = write(function(read(a[i]), read(b[i])));
      } else if constexpr (std::is_invocable_v<Function, Word, Word, Word>) {
        result[i] = write(function(read(a[i]), read(b[i]), c[i]));
      } else {
        result[i] = write(function(read(a[i]), read(b[i]), c[i], d[i]));
      }
    }
    return result;
  }

 private:
  const Inputs& inputs_;
  Extension read_, write_;
};

Word high_product(Word a, Word b, ptx::Type type) {
  if (type.is_signed())
    return static_cast<Word>(Wide{static_cast<Signed>(a)} * static_cast<Signed>(b) >> type.bits);
  return static_cast<Word>(UnsignedWide{a} * b >> type.bits);
}

Word quotient(Word a, Word b, bool is_signed) {
  if (b == 0) return ~Word{0};
  if (!is_signed) return a / b;
  return b == ~Word{0} ? 0 - a : static_cast<Word>(static_cast<Signed>(a) / static_cast<Signed>(b));
}

Word shifted_right(Word a, Word count, bool is_signed) {
  if (is_signed) return static_cast<Word>(static_cast<Signed>(a) >> std::min<Word>(count, 63));
  return count >= 64 ? 0 : a >> count;
}

Word extracted_field(Word a, Word position, Word length, bool is_signed) {
  if (length == 0) return 0;
  return Extension(static_cast<unsigned>(length), is_signed)(shifted_right(a, position, is_signed));
}

Word permuted_bytes(Word a, Word b, Word selectors) {
  const Word bytes = b << 32U | (a & low_bits(32));
  Word result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const Word selector = selectors >> 4 * i;
    const Word byte = bytes >> 8 * (selector & 7U) & 0xFFU;
    result |= ((selector & 8U) != 0 ? (byte >> 7U) * 0xFFU : byte) << 8 * i;
  }
  return result;
}

Word by_truth_table(Word a, Word b, Word c, Word table) {
  Word result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    if ((table >> row & 1U) == 0) continue;
    result |= ((row & 4U) != 0 ? a : ~a) & ((row & 2U) != 0 ? b : ~b) & ((row & 1U) != 0 ? c : ~c);
  }
  return result;
}

Word reversed_bits(Word a, unsigned bits) {
  Word result = 0;
  for (unsigned i = 0; i < bits; ++i) result = result << 1U | (a >> i & 1U);
  return result;
}

std::optional<Lanes> compute_bit_operation(const Instruction& instruction, const Lanewise& each) {
  const unsigned bits = instruction.type.bits;
  const bool is_signed = instruction.type.is_signed();
  const auto limited = [&](Word count) {
    return instruction.has(ptx::flag::clamp) ? std::min<Word>(count & low_bits(32), 32) : count & 31U;
  };
  switch (instruction.opcode) {
    case Opcode::bit_and: return each([](Word a, Word b) { return a & b; });
    case Opcode::bit_or: return each([](Word a, Word b) { return a | b; });
    case Opcode::bit_xor: return each([](Word a, Word b) { return a ^ b; });
    case Opcode::bit_not: return each([](Word a) { return ~a; });
    case Opcode::cnot: return each([](Word a) { return Word{a == 0}; });
    case Opcode::lop3: return each(by_truth_table);
    case Opcode::prmt: return each(permuted_bytes);
    case Opcode::shl: return each([](Word a, Word b) { return (b &= low_bits(32)) >= 64 ? 0 : a << b; });
    case Opcode::shr:
      return each([&](Word a, Word b) { return shifted_right(a, b & low_bits(32), is_signed); });
    case Opcode::shf:
      return each([&](Word a, Word b, Word c) {
        const Word pair = b << 32U | a;
        return instruction.has(ptx::flag::left) ? pair << limited(c) >> 32U : pair >> limited(c);
      });
    case Opcode::bfe:
      return each(
          [&](Word a, Word b, Word c) { return extracted_field(a, b & 0xFFU, c & 0xFFU, is_signed); });
    case Opcode::bfi:
      return each([](Word a, Word b, Word position, Word length) {
        position &= 0xFFU;
        if (position >= 64) return b;
        const Word field = low_bits(length & 0xFFU) << position;
        return (b & ~field) | (a << position & field);
      });
    case Opcode::bfind:
      return each([&](Word a) {
        const Word length = std::bit_width(is_signed && static_cast<Signed>(a) < 0 ? ~a : a);
        return length != 0 && instruction.has(ptx::flag::shift_amount) ? bits - length : length - 1;
      });
    case Opcode::bmsk: return each([&](Word a, Word b) { return low_bits(limited(b)) << limited(a); });
    case Opcode::szext:
      return each([&](Word a, Word b) { return extracted_field(a, 0, limited(b), is_signed); });
    case Opcode::brev: return each([&](Word a) { return reversed_bits(a, bits); });
    case Opcode::clz: return each([&](Word a) { return bits - static_cast<Word>(std::bit_width(a)); });
    case Opcode::popc: return each([](Word a) { return static_cast<Word>(std::popcount(a)); });
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<Lanes> compute_integer(const Instruction& instruction, const Inputs& inputs) {
  const ptx::Type type = instruction.type;
  const bool is_high = instruction.has(ptx::flag::hi);
  const Lanewise each(instruction, inputs);
  // Flipping the top bit orders signed numbers as unsigned ones.
  const Word flip = type.is_signed() ? Word{1} << 63U : 0;
  const auto less = [flip](Word a, Word b) { return (a ^ flip) < (b ^ flip); };
  const auto product24 = [&](Word a, Word b) {
    const Extension read(24, type.is_signed());
    return read(a) * read(b) >> (is_high ? 16U : 0U);
  };
  switch (instruction.opcode) {
    case Opcode::add: return each([](Word a, Word b) { return a + b; });
    case Opcode::sub: return each([](Word a, Word b) { return a - b; });
    case Opcode::neg: return each([](Word a) { return 0 - a; });
    case Opcode::mul:
      if (is_high) return each([&](Word a, Word b) { return high_product(a, b, type); });
      return each([](Word a, Word b) { return a * b; });
    case Opcode::mad:
      if (is_high) return each([&](Word a, Word b, Word c) { return high_product(a, b, type) + c; });
      return each([](Word a, Word b, Word c) { return a * b + c; });
    case Opcode::mul24: return each(product24);
    case Opcode::mad24: return each([&](Word a, Word b, Word c) { return product24(a, b) + c; });
    case Opcode::div: return each([&](Word a, Word b) { return quotient(a, b, type.is_signed()); });
    case Opcode::rem: return each([&](Word a, Word b) { return a - b * quotient(a, b, type.is_signed()); });
    case Opcode::abs: return each([&](Word a) { return less(a, 0) ? 0 - a : a; });
    case Opcode::min: return each([&](Word a, Word b) { return less(a, b) ? a : b; });
    case Opcode::max: return each([&](Word a, Word b) { return less(a, b) ? b : a; });
    case Opcode::sad: return each([&](Word a, Word b, Word c) { return c + (less(a, b) ? b - a : a - b); });
    case Opcode::setp:
      return each([&](Word a, Word b) { return truth(compare(instruction.comparison, a ^ flip, b ^ flip)); });
    default: return compute_bit_operation(instruction, each);
  }
}

}  // namespace coalesce::model
