#pragma once

// aligned::complex<T>: std::complex's interface on host and device, aligned to its size.
// C++11, with neither CUDA nor Boost. See also complex_half.hpp, complex_struct.hpp, complex_view.hpp and
// cu_complex.hpp.

#include <aligned/detail/config.hpp>

// Used on the host alone, complex<long double> would still get warnings that the GPU has no such type.
#if defined(ALIGNED_DETAIL_NVCC)
#pragma nv_diagnostic push
#pragma nv_diag_suppress 20208
#endif

#include <aligned/detail/complex/arithmetic.hpp>
#include <aligned/detail/complex/exponential.hpp>
#include <aligned/detail/complex/intrinsics.hpp>
#include <aligned/detail/complex/inverse.hpp>
#include <aligned/detail/complex/literals.hpp>
#include <aligned/detail/complex/mixed.hpp>
#include <aligned/detail/complex/polar.hpp>
#include <aligned/detail/complex/trigonometric.hpp>
#include <aligned/detail/complex/type.hpp>

#if !defined(__CUDACC_RTC__)
#include <aligned/detail/complex/stream.hpp>
#endif

#if defined(ALIGNED_DETAIL_NVCC)
#pragma nv_diagnostic pop
#endif
