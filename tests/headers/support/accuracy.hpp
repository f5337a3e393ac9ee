#pragma once

// Measures the error of complex functions against long double. The tests and the benchmarks share it.

#include <aligned/complex.hpp>

#include <complex>
#include <vector>

namespace accuracy {

// Each function with the expression that computes it, and the error in epsilons that the manual promises.
#define ACCURACY_FUNCTIONS(X) \
  X(multiply, z* w, 1.5)      \
  X(divide, z / w, 2.5)       \
  X(abs, abs(z), 1.5)         \
  X(arg, arg(z), 2)           \
  X(norm, norm(z), 1.5)       \
  X(polar, from_polar(z), 3)  \
  X(sqrt, sqrt(z), 2)         \
  X(exp, exp(z), 4)           \
  X(log, log(z), 2.5)         \
  X(log10, log10(z), 3)       \
  X(pow, pow(z, w), 3)        \
  X(sin, sin(z), 4)           \
  X(cos, cos(z), 4)           \
  X(tan, tan(z), 5)           \
  X(sinh, sinh(z), 4)         \
  X(cosh, cosh(z), 4)         \
  X(tanh, tanh(z), 5)         \
  X(asin, asin(z), 4)         \
  X(acos, acos(z), 4)         \
  X(atan, atan(z), 4)         \
  X(asinh, asinh(z), 4)       \
  X(acosh, acosh(z), 4)       \
  X(atanh, atanh(z), 4)

#define ACCURACY_ENUMERATOR(name, expression, bound) name,
enum class function { ACCURACY_FUNCTIONS(ACCURACY_ENUMERATOR) };

struct claim {
  function id;
  const char* name;
  double bound;
};

#define ACCURACY_CLAIM(name, expression, bound) {function::name, #name, bound},
inline constexpr claim claims[] = {ACCURACY_FUNCTIONS(ACCURACY_CLAIM)};

// polar has no complex argument to find it by, so z carries the magnitude and the angle.
template <class T>
ALIGNED_HOST_DEVICE aligned::complex<T> from_polar(const aligned::complex<T>& z) {
  return aligned::polar(std::fabs(z.re), z.im);
}

template <class T>
std::complex<T> from_polar(const std::complex<T>& z) {
  return std::fabs(z.real()) * std::complex<T>(std::cos(z.imag()), std::sin(z.imag()));
}

#define ACCURACY_CASE(name, expression, bound) \
  case function::name: return expression;

template <class Complex>
ALIGNED_HOST_DEVICE Complex evaluate(function id, const Complex& z, const Complex& w) {
  switch (id) { ACCURACY_FUNCTIONS(ACCURACY_CASE) }
  return {};
}

template <class T>
struct operands {
  aligned::complex<T> z;
  aligned::complex<T> w;
};

template <class T>
using inputs = std::vector<operands<T>>;
template <class T>
using results = std::vector<aligned::complex<T>>;

enum class range {
  ordinary,  // parts between 2^-6 and 2^6
  whole,     // also subnormals, the edge of overflow, zeros, and the neighbourhood of the unit circle
};

// The same on every run.
template <class T>
inputs<T> draw(function id, range from, std::size_t count);

// Every pair of +-0, +-0.5, +-1, +-2, +-infinity and NaN, for both operands.
template <class T>
inputs<T> special_values();

template <class T>
results<T> on_host(function id, const inputs<T>& in);

template <class T>
aligned::complex<T> by_standard_library(function id, const aligned::complex<T>& z,
                                        const aligned::complex<T>& w);

// The largest |result - exact| / |exact|, in epsilons, over the inputs whose exact result is representable.
// Below the smallest normal number, that number is the divisor. pow's error is divided by 1 + |w log z|.
template <class T>
double worst_error(function id, const inputs<T>& in, const results<T>& out);

}  // namespace accuracy
