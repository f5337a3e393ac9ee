// From a struct that wastes bandwidth to one that is fast and builds everywhere. Compile with -DSTEP=n.
// At each wrong turn, an assertion stops the build on any machine, with no need for MSVC.

#include <aligned/c2719.hpp>
#include <aligned/device_array.hpp>
#include <aligned/layout.hpp>

#include <cstdio>

#ifndef STEP
#define STEP 4
#endif

#if STEP == 1
// Aligned to 8, it moves in two halves, and each store uses half of the sectors it touches.
struct compx {
  double re, im;
};
using compx_parameter = const compx&;

#elif STEP == 2
// Now it moves whole, but 32-bit Visual Studio 2015 refuses to pass it by value: error C2719.
struct ALIGNED_AS(16) compx {
  double re, im;
};
using compx_parameter = compx;

#elif STEP == 3
// The usual workaround hides the alignment from the host compiler. Then a struct that holds a compx has two
// layouts, and a kernel reads other bytes than the host wrote.
#ifdef __CUDA_ARCH__
#define DEVICE_ALIGNED ALIGNED_AS(16)
#else
#define DEVICE_ALIGNED
#endif
struct DEVICE_ALIGNED compx {
  double re, im;
};
using compx_parameter = const compx&;

#else
// The fix: one alignment everywhere, and no over-aligned value parameter. Or use aligned::complex<double>.
struct ALIGNED_AS(16) compx {
  double re, im;
};
using compx_parameter = aligned::param<compx>;
#endif

ALIGNED_HOST_DEVICE compx conjugate(compx_parameter c) { return {c.re, -c.im}; }

// A kernel's own parameters stay values: a reference would be a host address.
// aligned-check: ignore[by-value-param]
__global__ void conjugate_and_shift(compx* data, compx shift) {
  const compx c = conjugate(data[threadIdx.x]);
  data[threadIdx.x] = {c.re + shift.re, c.im + shift.im};
}

#if STEP != 3
static_assert(aligned::layout_of<compx>.loads == 1, "compx takes more than one load");  // stops step 1
#endif
ALIGNED_ASSERT_NO_C2719(conjugate);             // stops step 2
ALIGNED_ASSERT_SAME_ON_HOST_AND_DEVICE(compx);  // stops step 3
ALIGNED_ASSERT_KERNEL_NO_C2719(conjugate_and_shift);

int main() try {
  aligned::device_array<compx> data(std::vector<compx>(32, {1, 2}));
  conjugate_and_shift<<<1, 32>>>(data.data(), {10, 20});
  aligned::check_cuda(cudaGetLastError(), "conjugate_and_shift");
  const compx last = data.to_host().back();
  std::printf("%s(%g, %g)\n", aligned::layout_diagram<compx>().c_str(), last.re, last.im);
  return last.re == 11 && last.im == 18 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
