#pragma once

#if defined(__CUDACC__)
#define ALIGNED_HOST_DEVICE __host__ __device__
#else
#define ALIGNED_HOST_DEVICE
#endif

// nvcc defines __NVCC__ for a .cpp file too, which only the host compiler reads.
#if defined(__NVCC__) && defined(__CUDACC__) && !defined(__CUDACC_RTC__)
#define ALIGNED_DETAIL_NVCC
#endif

// For rare paths, which would otherwise be repeated at every call.
#if defined(_MSC_VER)
#define ALIGNED_DETAIL_NOINLINE __declspec(noinline)
#elif defined(__CUDACC__) && !defined(__clang__)
#define ALIGNED_DETAIL_NOINLINE __noinline__
#else
#define ALIGNED_DETAIL_NOINLINE __attribute__((noinline))
#endif

// For the types through which arrays of other types are viewed. Without it, GCC and Clang assume that a write
// through the view cannot change the array, and use stale values. MSVC and nvcc's device code assume nothing.
#if (defined(__GNUC__) || defined(__clang__)) && !defined(__CUDACC_RTC__)
#define ALIGNED_DETAIL_MAY_ALIAS [[gnu::may_alias]]
#else
#define ALIGNED_DETAIL_MAY_ALIAS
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

// NVRTC has no <cstddef>.
#if defined(__CUDACC_RTC__)
#define ALIGNED_DETAIL_OFFSET_OF(Type, field) __INTADDR__(&static_cast<Type*>(nullptr)->field)
#else
#define ALIGNED_DETAIL_OFFSET_OF offsetof
#endif
