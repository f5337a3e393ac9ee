#pragma once

// A struct's fields as separate arrays. soa_view works in any C++ file; soa_vector, to_soa and to_aos launch
// kernels, so they exist in CUDA files only.

#include <aligned/detail/soa_view.hpp>

#if defined(__CUDACC__)
#include <aligned/detail/soa_vector.hpp>
#endif
