#include "accuracy.hpp"

#include <algorithm>
#include <complex>
#include <limits>
#include <random>
#include <stdexcept>

namespace accuracy {
namespace {

using exact = std::complex<long double>;

// mingw-w64's complex functions lose all their digits in places. So on Windows the reference is our own in
// long double, which the tests on Linux hold to glibc's.
#if defined(_WIN32)
using reference = aligned::complex<long double>;
#else
using reference = exact;
#endif

template <class T>
class source {
  using limits = std::numeric_limits<T>;
  static constexpr int lowest = limits::min_exponent - limits::digits;
  static constexpr int highest = limits::max_exponent - 1;

 public:
  aligned::complex<T> ordinary() { return {scaled(-6, 5), scaled(-6, 5)}; }

  aligned::complex<T> awkward() {
    if (whole_number(0, 7) == 0) return aligned::polar(1 + scaled(-limits::digits, -2), scaled(-20, 1));
    if (whole_number(0, 2) != 0) return {awkward_part(), awkward_part()};
    const int exponent = whole_number(lowest, highest - 2);
    return {scaled(exponent, exponent + 2), scaled(exponent, exponent + 2)};
  }

 private:
  int whole_number(int from, int to) { return from + static_cast<int>(engine_() % (to - from + 1)); }
  T sign() { return whole_number(0, 1) == 0 ? -1 : 1; }

  T scaled(int from, int to) {
    const T significand = 1 + static_cast<T>(engine_() >> (65 - limits::digits)) * limits::epsilon();
    return sign() * std::ldexp(significand, whole_number(from, to));
  }

  T awkward_part() {
    switch (whole_number(0, 8)) {
      case 0: return sign() * T(0);
      case 1: return scaled(highest - 1, highest);
      case 2: return scaled(lowest, limits::min_exponent);
      case 3: return sign() * (1 + scaled(-limits::digits - 2, -1));
      case 4: return sign() * std::log(limits::max()) * (1 + scaled(-14, -1));
      case 5: return scaled(-30, 30);
      case 6: return scaled(-2, 2);
      default: return scaled(lowest, highest);
    }
  }

  // NOLINTNEXTLINE(bugprone-random-generator-seed): the inputs must repeat
  std::mt19937_64 engine_{2719};
};

template <class T>
exact widen(const aligned::complex<T>& z) {
  return {z.re, z.im};
}

}  // namespace

template <class T>
inputs<T> draw(function id, range from, std::size_t count) {
  source<T> random;
  inputs<T> drawn(count);
  for (std::size_t i = 0; i < count; ++i) {
    const bool ordinary = from == range::ordinary || i % 4 == 0;
    drawn[i].z = ordinary ? random.ordinary() : random.awkward();
    drawn[i].w = ordinary || id == function::pow ? random.ordinary() : random.awkward();
  }
  return drawn;
}

template <class T>
inputs<T> special_values() {
  std::vector<T> parts{std::numeric_limits<T>::quiet_NaN()};
  for (const T x : {T(0), T(0.5), T(1), T(2), std::numeric_limits<T>::infinity()}) {
    parts.insert(parts.end(), {x, -x});
  }
  results<T> values;
  for (const T re : parts) {
    for (const T im : parts) values.emplace_back(re, im);
  }
  inputs<T> pairs;
  for (const auto& z : values) {
    for (const auto& w : values) pairs.push_back({z, w});
  }
  return pairs;
}

template <class T>
results<T> on_host(function id, const inputs<T>& in) {
  results<T> out;
  out.reserve(in.size());
  for (const auto& [z, w] : in) out.push_back(evaluate(id, z, w));
  return out;
}

template <class T>
aligned::complex<T> by_standard_library(function id, const aligned::complex<T>& z,
                                        const aligned::complex<T>& w) {
  return evaluate<std::complex<T>>(id, z, w);
}

template <class T>
double worst_error(function id, const inputs<T>& in, const results<T>& out) {
  using limits = std::numeric_limits<T>;
  if (std::numeric_limits<long double>::digits < limits::digits + 11)
    throw std::logic_error("the reference must be wider than the type");
  long double worst = 0;
  for (std::size_t i = 0; i < in.size(); ++i) {
    const exact z = widen(in[i].z);
    const exact w = widen(in[i].w);
    const exact wanted = evaluate<reference>(id, z, w);
    // A result within its own error of the limit may round to infinity. So may one term of a product.
    const long double limit = limits::max() * (id == function::pow ? 0.9L : 1 - 8.0L * limits::epsilon());
    const bool representable = id == function::multiply
                                   ? std::abs(wanted) < limit
                                   : std::fabs(wanted.real()) < limit && std::fabs(wanted.imag()) < limit;
    if (!representable) continue;

    long double unit = limits::epsilon() * std::max<long double>(std::abs(wanted), limits::min());
    if (id == function::pow && z != 0.0L) unit *= 1 + std::abs(w * std::log(z));
    const long double error = std::abs(widen(out.at(i)) - wanted) / unit;
    if (std::isnan(error)) return std::numeric_limits<double>::infinity();
    worst = std::max(worst, error);
  }
  return static_cast<double>(worst);
}

#define INSTANTIATE(T)                                                                   \
  template inputs<T> draw(function, range, std::size_t);                                 \
  template inputs<T> special_values();                                                   \
  template results<T> on_host(function, const inputs<T>&);                               \
  template aligned::complex<T> by_standard_library(function, const aligned::complex<T>&, \
                                                   const aligned::complex<T>&);          \
  template double worst_error(function, const inputs<T>&, const results<T>&);
INSTANTIATE(float)
INSTANTIATE(double)

}  // namespace accuracy
