#pragma once

// aligned::complex<T>: std::complex's interface on host and device, aligned to its size.
// C++11, with neither CUDA nor Boost. See also complex_half.hpp, complex_view.hpp and cu_complex.hpp.

#include <aligned/detail/complex/arithmetic.hpp>
#include <aligned/detail/complex/exponential.hpp>
#include <aligned/detail/complex/inverse.hpp>
#include <aligned/detail/complex/literals.hpp>
#include <aligned/detail/complex/polar.hpp>
#include <aligned/detail/complex/stream.hpp>
#include <aligned/detail/complex/trigonometric.hpp>
#include <aligned/detail/complex/type.hpp>
