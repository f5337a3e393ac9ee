#pragma once

/* struct ALIGNED_AS(16) Particle { ... };
   typedef struct ALIGNED_AS(8) { float r, i; } sample;

   This header is C as well as C++. Unlike CUDA's __align__, the macro needs no CUDA header, so that every
   file of a program sees the same layout. Visual Studio has alignas from 2015 on, and C's _Alignas cannot
   stand on a struct. */
#if defined(_MSC_VER) && (!defined(__cplusplus) || _MSC_VER < 1900)
#define ALIGNED_AS(n) __declspec(align(n))
#elif defined(__cplusplus) && (__cplusplus >= 201103L || defined(_MSC_VER))
#define ALIGNED_AS(n) alignas(n)
#else
#define ALIGNED_AS(n) __attribute__((aligned(n)))
#endif
