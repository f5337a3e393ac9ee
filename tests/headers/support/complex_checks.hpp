#pragma once

// The checks that hold wherever the functions run. `compute(id, inputs)` gives the results.

#include <gtest/gtest.h>

#include <cfloat>
#include <complex>

#include "accuracy.hpp"

namespace accuracy {

template <class T, class Compute>
void expect_errors_within_bounds(Compute compute, std::size_t samples) {
  for (const claim& promised : claims) {
    const inputs<T> in = draw<T>(promised.id, range::whole, samples);
    EXPECT_LE(worst_error(promised.id, in, compute(promised.id, in)), promised.bound) << promised.name;
  }
}

// The same NaN, infinity or zero, or close. C leaves a sign open only where the other part is NaN, and where
// neither part of the argument is finite.
template <class T>
bool agrees(T got, T wanted, bool sign_matters) {
  if (std::isnan(wanted)) return std::isnan(got);
  if (sign_matters && std::signbit(got) != std::signbit(wanted)) return false;
  return std::fabs(got) == std::fabs(wanted) || std::fabs(got - wanted) < T(1e-5);
}

template <class T, class Compute>
void expect_special_values_as_in_c(Compute compute) {
  const inputs<T> in = special_values<T>();
  for (const claim& promised : claims) {
    const function id = promised.id;
    if (id == function::multiply || id == function::pow) continue;
    const results<T> out = compute(id, in);
    for (std::size_t i = 0; i < in.size(); ++i) {
      const auto& [z, w] = in[i];
      if (id != function::divide && w != T(1)) continue;
      const std::complex<T> wanted = by_standard_library(id, z, w);
      // For a quotient, C says only that an infinity has an infinite part.
      if (id == function::divide && std::isinf(std::abs(wanted)) && std::isinf(abs(out[i]))) continue;
      const bool signs = !std::isnan(wanted.real()) && !std::isnan(wanted.imag()) &&
                         (std::isfinite(z.re) || std::isfinite(z.im)) && id != function::divide;
      EXPECT_TRUE(agrees(out[i].re, wanted.real(), signs) && agrees(out[i].im, wanted.imag(), signs))
          << promised.name << z << w << " is " << out[i] << ", not " << wanted;
    }
  }
}

// Quotients that the plain formula, or Smith's, loses to overflow or underflow. Each is exact.
template <class Compute>
void expect_hard_quotients(Compute compute) {
  const inputs<double> in{{{DBL_MAX, DBL_MAX}, {DBL_MAX, DBL_MAX}},
                          {{DBL_MAX, DBL_MAX}, {1, 1}},
                          {{1, 1}, {1, 0x1p1023}},
                          {{1, 1}, {0x1p-1023, 0x1p-1023}},
                          {{0x1p1023, 0x1p-1023}, {0x1p677, 0x1p-677}},
                          {{0x3p-1074, 0x1p-1074}, {0x1p-1074, 0x1p-1074}},
                          {{0x1p-1000, 0}, {0, 0x1p74}},
                          {{0, 0}, {3, 4}},
                          {{-5, 10}, {3, 4}}};
  const results<double> wanted{{1, 0},
                               {DBL_MAX, 0},
                               {0x1p-1023, -0x1p-1023},
                               {0x1p1023, 0},
                               {0x1p346, -0x1p-1008},
                               {2, -1},
                               {0, -0x1p-1074},
                               {0, 0},
                               {1, 2}};
  EXPECT_EQ(compute(function::divide, in), wanted);
  EXPECT_EQ(compute(function::divide, inputs<float>{{{FLT_MAX, FLT_MAX}, {1, 1}},
                                                    {{0x3p-149F, 0x1p-149F}, {0x1p-149F, 0x1p-149F}}}),
            (results<float>{{FLT_MAX, 0}, {2, -1}}));
  EXPECT_EQ(compute(function::abs, inputs<double>{{{0x3p1021, 0x4p1021}, {}}, {{0x3p-1074, 0x4p-1074}, {}}}),
            (results<double>{0x5p1021, 0x5p-1074}));
}

}  // namespace accuracy
