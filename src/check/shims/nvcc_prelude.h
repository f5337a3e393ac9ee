// Read before every CUDA source, as nvcc reads cuda_runtime.h.
//
// nvcc does not overload on __host__, __device__ or __global__, so whatever it accepts is valid C++ once they
// are ignored. They become annotations here, which lets Clang read the toolkit's own declarations of every
// intrinsic, for any architecture.
#pragma once
#pragma clang system_header

// What ast/dialect.cpp writes in place of <<< and >>>, an asm operand that lacks its comma, and an alignas
// after an array's bounds. It turns the first two into a launch's tokens.
#define $ <<
#define $_ >>
#define $in , "r"
#define $lignas(...) __attribute__((aligned(__aligned_to<__VA_ARGS__>())))
#if __cplusplus >= 201103L
template <class T>
constexpr __SIZE_TYPE__ __aligned_to() {
  return alignof(T);
}
template <__SIZE_TYPE__ bytes>
constexpr __SIZE_TYPE__ __aligned_to() {
  return bytes;
}
#endif

#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#define __NV_NO_HOST_COMPILER_CHECK 1
#define _ALLOW_UNSUPPORTED_LIBCPP
#include <crt/host_defines.h>
#undef __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__

#if defined(__CUDACC__)
#undef __location__
#undef __host__
#undef __device__
#undef __launch_bounds__
#undef __cluster_dims__
#undef __block_size__
#undef __maxnreg__
#undef __local_maxnreg__
#undef __inline_hint__
#undef __device_builtin__
#undef __cudart_builtin__
// ast/dialect.cpp counts on these three having exactly these tokens. Unlike __attribute__, this spelling is
// not one that portable code defines away.
#define __aligned_text(words) #words
// clang-format off
#define __location__(space) __attribute((, annotate(__aligned_text(cuda:space))))
// clang-format on
#define __host__ __attribute((, annotate("cuda:host")))
#define __device__ __attribute((, annotate("cuda:device")))
#define __cluster_dims__(...) __location__(cluster_dims)
#define __launch_bounds__(...) __attribute((annotate("cuda:launch_bounds", __VA_ARGS__)))
#define __block_size__(...)
#define __maxnreg__(count)
#define __local_maxnreg__(count)
#define __inline_hint__
#define __device_builtin__
#define __cudart_builtin__

#if defined(__aligned_extended_lambda)
#define __CUDACC_EXTENDED_LAMBDA__ 1
#endif
#if defined(__aligned_relaxed_constexpr)
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#endif
#include "nvcc_builtins.h"
#endif

// The toolkit redeclares the C library, and on Windows it would spell those declarations for Microsoft's.
#if defined(__MINGW32__)
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <vector_types.h>
#include <new>
#if defined(__CUDACC__) && !defined(NOMINMAX)
#define NOMINMAX
#endif
#pragma push_macro("_WIN32")
#undef _WIN32
#include <cuda_runtime.h>
#pragma pop_macro("_WIN32")
#else
#include <cuda_runtime.h>
#endif

// Clang turns <<< >>> into a call to this.
int __aligned_configure_launch(dim3, dim3, size_t = 0, cudaStream_t = 0);
