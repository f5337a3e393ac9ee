#include <cmath>

#include "model/evaluate/lane_arithmetic.hpp"

namespace coalesce::model {
namespace {

using ptx::Instruction;
using ptx::Opcode;
using ptx::Rounding;
using Word = std::uint64_t;

template <class Real>
Real from_bits(Word bits) {
  return std::bit_cast<Real>(static_cast<std::conditional_t<sizeof(Real) == 4, std::uint32_t, Word>>(bits));
}

Word to_bits(float real) { return std::bit_cast<std::uint32_t>(real); }
Word to_bits(double real) { return std::bit_cast<Word>(real); }

// long double holds every 64-bit integer, so a conversion through it rounds only once.
long double read_number(Word bits, ptx::Type type) {
  if (type.is_float()) return type.bits == 32 ? from_bits<float>(bits) : from_bits<double>(bits);
  const Word integer = Extension(type)(bits);
  return type.is_signed() ? static_cast<long double>(static_cast<std::int64_t>(integer)) : integer;
}

Word write_number(long double number, ptx::Type type) {
  if (type.is_float()) {
    return type.bits == 32 ? to_bits(static_cast<float>(number)) : to_bits(static_cast<double>(number));
  }
  if (std::isnan(number)) return 0;
  const long double limit = std::ldexp(1.0L, type.bits - (type.is_signed() ? 1 : 0));
  number = std::fmin(std::fmax(number, type.is_signed() ? -limit : 0), limit - 1);
  return type.is_signed() ? static_cast<Word>(static_cast<std::int64_t>(number)) : static_cast<Word>(number);
}

long double rounded(long double number, Rounding rounding) {
  switch (rounding) {
    case Rounding::nearest_integer: return std::nearbyint(number);
    case Rounding::toward_zero: return std::trunc(number);
    case Rounding::down: return std::floor(number);
    case Rounding::up: return std::ceil(number);
    default: return number;
  }
}

template <class Real>
std::optional<Lanes> compute(const Instruction& instruction, const Inputs& inputs) {
  const auto in = [&](unsigned input, unsigned lane) { return from_bits<Real>(inputs[input]->lanes[lane]); };
  const auto each = [&](const auto& function) {
    return for_lanes([&](unsigned lane) { return to_bits(function(in(0, lane), in(1, lane), in(2, lane))); });
  };
  switch (instruction.opcode) {
    case Opcode::add: return each([](Real a, Real b, Real) { return a + b; });
    case Opcode::sub: return each([](Real a, Real b, Real) { return a - b; });
    case Opcode::mul: return each([](Real a, Real b, Real) { return a * b; });
    case Opcode::div: return each([](Real a, Real b, Real) { return a / b; });
    case Opcode::mad: return each([](Real a, Real b, Real c) { return std::fma(a, b, c); });
    case Opcode::min: return each([](Real a, Real b, Real) { return std::fmin(a, b); });
    case Opcode::max: return each([](Real a, Real b, Real) { return std::fmax(a, b); });
    case Opcode::neg: return each([](Real a, Real, Real) { return -a; });
    case Opcode::abs: return each([](Real a, Real, Real) { return std::fabs(a); });
    case Opcode::sqrt: return each([](Real a, Real, Real) { return std::sqrt(a); });
    case Opcode::rcp: return each([](Real a, Real, Real) { return 1 / a; });
    case Opcode::setp:
      return for_lanes([&](unsigned lane) {
        if (!std::isunordered(in(0, lane), in(1, lane))) {
          return truth(compare(instruction.comparison, in(0, lane), in(1, lane)));
        }
        return truth(instruction.has(ptx::flag::unordered) || instruction.comparison == ptx::Comparison::nan);
      });
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<Lanes> compute_float(const Instruction& instruction, const Inputs& inputs) {
  if (instruction.rounding == Rounding::directed) return std::nullopt;
  if (instruction.opcode != Opcode::cvt) {
    return instruction.type.bits == 32 ? compute<float>(instruction, inputs)
                                       : compute<double>(instruction, inputs);
  }
  return for_lanes([&](unsigned lane) {
    const long double number = read_number(inputs[0]->lanes[lane], instruction.source_type);
    return write_number(rounded(number, instruction.rounding), instruction.type);
  });
}

}  // namespace coalesce::model
