#pragma once

#if defined(__CUDACC__)
#define ALIGNED_HOST_DEVICE __host__ __device__
#else
#define ALIGNED_HOST_DEVICE
#endif

// For rare paths, which would otherwise be repeated at every call.
#if defined(_MSC_VER)
#define ALIGNED_DETAIL_NOINLINE __declspec(noinline)
#elif defined(__CUDACC__) && !defined(__clang__)
#define ALIGNED_DETAIL_NOINLINE __noinline__
#else
#define ALIGNED_DETAIL_NOINLINE __attribute__((noinline))
#endif

// An array stays in registers only if every index is a constant.
#if defined(__CUDA_ARCH__)
#define ALIGNED_DETAIL_UNROLL _Pragma("unroll")
#else
#define ALIGNED_DETAIL_UNROLL
#endif

#if __cplusplus >= 201402L || (defined(_MSC_VER) && _MSC_VER >= 1910)
#define ALIGNED_DETAIL_CONSTEXPR14 constexpr
#else
#define ALIGNED_DETAIL_CONSTEXPR14
#endif

#if (defined(__clang__) && __clang_major__ >= 10) || (defined(__GNUC__) && __GNUC__ >= 9) || \
    (defined(_MSC_VER) && _MSC_VER >= 1925)
#define ALIGNED_DETAIL_IS_CONSTANT_EVALUATED() __builtin_is_constant_evaluated()
#else
#define ALIGNED_DETAIL_IS_CONSTANT_EVALUATED() false
#endif
