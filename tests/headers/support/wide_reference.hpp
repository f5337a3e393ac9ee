#pragma once

// Holds arithmetic on any two kinds of number to the same arithmetic in long double.

#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>
#include <complex>
#include <random>
#include <string>
#include <vector>

namespace wide_reference {

using number = long double;
using pair = std::complex<number>;

struct kind {
  const char* name;
  number lowest, highest;
  number epsilon = 0;  // 0 for an integer
  number smallest = 0;
  number (*rounded)(number) = nullptr;

  bool is_integer() const { return epsilon == 0; }
};

struct outcome {
  const char* form;
  char operation;
  pair left, right, got;
  const kind* result;
  bool by_component;
  bool is_assignment = false;
};

// Integers of up to 16 bits get their whole range, often its ends. Wider ones get what cannot overflow an
// int.
inline number draw(const kind& type, const kind& other, std::mt19937& random) {
  const auto below = [&](int limit) { return static_cast<int>(random() % static_cast<unsigned>(limit)); };
  if (type.is_integer()) {
    const number limit =
        other.is_integer() && other.highest > 65535 && type.highest > 65535 ? 0x1p14L : 0x1p20L;
    const number low = std::fmax(type.lowest, -limit);
    const number high = std::fmin(type.highest, limit);
    return below(3) != 0 ? low + below(static_cast<int>(high - low)) : below(2) != 0 ? low : high;
  }
  // Far enough to leave the range of the next narrower type.
  const int reach = type.highest < 1e5L       ? 14
                    : type.highest < 1e39L    ? 100
                    : type.highest <= DBL_MAX ? 200
                                              : 1100;
  const number fraction =
      1 + std::ldexp(static_cast<number>(random()), -32) + std::ldexp(static_cast<number>(random()), -64);
  const int exponent = below(2) != 0 ? below(9) - 4 : below(2 * reach) - reach;
  return type.rounded(std::ldexp(below(2) != 0 ? fraction : -fraction, exponent));
}

// A number as near to x as the type allows, so that a difference cancels and a comparison may hold.
inline number near_to(number x, const kind& type, number otherwise, bool nudged) {
  if (x < type.lowest || x > type.highest || (type.is_integer() && std::fabs(x) > 0x1p14L)) return otherwise;
  const number close = type.rounded(nudged ? x * (1 + 3 * type.epsilon) : x);
  return close == 0 || std::isinf(close) ? otherwise : close;
}

template <class Number>
Number exactly(char operation, Number a, Number b) {
  switch (operation) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return a / b;
    default: return Number(a == b ? 1 : 0);
  }
}

inline pair exact_result(const outcome& seen) {
  if (!seen.by_component || seen.operation == '=') return exactly(seen.operation, seen.left, seen.right);
  return {exactly(seen.operation, seen.left.real(), seen.right.real()),
          exactly(seen.operation, seen.left.imag(), seen.right.imag())};
}

inline bool fits(pair value, const kind& type) {
  const number margin = type.is_integer() ? 1 : 2;
  return std::fmin(value.real(), value.imag()) >= type.lowest / margin &&
         std::fmax(value.real(), value.imag()) <= type.highest / margin;
}

inline bool is_close(pair got, pair wanted, const kind& type) {
  return std::abs(got - wanted) <= 4 * type.epsilon * std::fmax(std::abs(wanted), type.smallest);
}

// The only results excused are an overflow of floating point, and a negative one from an `unsigned` operand.
inline bool is_right(const outcome& seen, const kind& a, const kind& b) {
  const pair wanted = exact_result(seen);
  const kind& type = *seen.result;
  if (seen.operation == '=') return seen.got == wanted;
  if (type.is_integer()) {
    const auto wraps = [](const kind& operand) { return operand.lowest == 0 && operand.highest > 65535; };
    const bool has_negative = !fits(wanted, type) || !fits(seen.left, type) || !fits(seen.right, type);
    if (type.lowest == 0 && (wraps(a) || wraps(b)) && has_negative) return true;
    if (seen.is_assignment && !b.is_integer()) {
      const number slack = 1 + 4 * FLT_EPSILON * std::abs(wanted);
      return std::fabs((seen.got - wanted).real()) < slack && std::fabs((seen.got - wanted).imag()) < slack;
    }
    const bool truncates = seen.operation == '/' && a.is_integer() && b.is_integer();
    return seen.got == (truncates ? pair(std::trunc(wanted.real()), std::trunc(wanted.imag())) : wanted);
  }
  if (!fits(wanted, type)) return true;
  if (!seen.by_component) return is_close(seen.got, wanted, type);
  return is_close(seen.got.real(), wanted.real(), type) && is_close(seen.got.imag(), wanted.imag(), type);
}

using compute_all = void (*)(pair, pair, std::vector<outcome>&);

inline void expect_right(const kind& a, const kind& b, compute_all compute) {
  std::mt19937 random(25);  // NOLINT(bugprone-random-generator-seed): every run draws the same
  for (int round = 0; round < 200; ++round) {
    const auto nonzero = [&](const kind& type, const kind& other) {
      const number x = draw(type, other, random);
      return x == 0 ? 1 : x;
    };
    const pair left{nonzero(a, b), round % 8 == 0 ? 0 : nonzero(a, b)};
    pair right{nonzero(b, a), nonzero(b, a)};
    if (round % 4 == 0) right.real(near_to(left.real(), b, right.real(), round % 16 != 0));
    if (round % 8 == 4) right.imag(near_to(left.imag(), b, right.imag(), false));
    std::vector<outcome> outcomes;
    compute(left, right, outcomes);
    ASSERT_FALSE(outcomes.empty());
    for (const outcome& seen : outcomes) {
      ASSERT_TRUE(is_right(seen, a, b)) << seen.form << " of " << a.name << " and " << b.name << ": "
                                        << seen.left << seen.operation << seen.right << " is " << seen.got
                                        << " in " << seen.result->name << ", not " << exact_result(seen);
    }
  }
}

}  // namespace wide_reference
