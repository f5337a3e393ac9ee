#if defined(__CUDACC__)
#define PORTABLE_ALIGN(n) __align__(n)
#elif defined(__GNUC__)
#define PORTABLE_ALIGN(n) __attribute__((aligned(n)))
#elif defined(_MSC_VER)
#define PORTABLE_ALIGN(n) __declspec(align(n))
#endif
struct PORTABLE_ALIGN(16) Everywhere { float a, b, c; };

#if defined(__CUDACC__) || !defined(_MSC_VER)
#define NOT_FOR_MSVC alignas(16)
#else
#define NOT_FOR_MSVC
#endif
struct NOT_FOR_MSVC OnWindows { float a, b, c; };  // expect: layout-mismatch

#ifdef __CUDACC__
constexpr int width = 4;
#else
constexpr int width = 3;
#endif
#define LENGTH (width * 2)
struct Row { char cells[LENGTH + 1]; };  // expect: layout-mismatch

__global__ void use(const Everywhere*, OnWindows*, Row) {}
