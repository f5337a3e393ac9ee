// flags: --target=i686-pc-windows-msvc -fms-compatibility-version=19.00
// Outside nvcc, 32-bit MSVC sees no alignment on float4.
#include <cuda_runtime.h>
float length(float4 v);

#if _MSC_VER >= 1910
#define WIDE alignas(16)
#else
#define WIDE
#endif
struct WIDE Pair { double a, b; };
double sum(Pair p);
