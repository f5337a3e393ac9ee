// Like rejected.cpp, for the mistakes that need nvcc.

#include <aligned/c2719.hpp>
#include <aligned/complex.hpp>
#include <aligned/layout.hpp>

struct Inner {
  char first;
#ifdef MISTAKE_offset_differs  // error: host_and_device_layouts_differ<Outer>
#ifdef __CUDA_ARCH__
  alignas(2)
#endif
#endif
      char second;
#ifdef MISTAKE_type_differs  // error: host_and_device_layouts_differ<Outer>
#ifdef __CUDA_ARCH__
  float value;
#else
  int value;
#endif
#else
  float value;
#endif
};

struct Weights {
#ifdef MISTAKE_array_moves  // error: host_and_device_layouts_differ<Outer>
#ifdef __CUDA_ARCH__
  float weight[3];
  int index;
#else
  int index;
  float weight[3];
#endif
#else
  int index;
  float weight[3];
#endif
};

// No mistake above changes a size or an alignment.
struct Outer {
  Inner inner;
  Weights weights;
  dim3 grid;
};
ALIGNED_ASSERT_SAME_ON_HOST_AND_DEVICE(Outer);

#ifdef MISTAKE_over_aligned_parameter  // error: launch takes a parameter aligned above 64
struct ALIGNED_AS(128) Map {
#else
struct ALIGNED_AS(64) Map {
#endif
  char opaque[128];
};

#ifdef MISTAKE_reference_parameter  // error: launch takes a reference
__global__ void launch(const Map&) {}
#else
__global__ void launch(Map) {}
#endif
ALIGNED_ASSERT_KERNEL_NO_C2719(launch);

#ifdef MISTAKE_long_double_on_device  // error: complex_of_long_double_is_for_the_host_only
__global__ void take_log(aligned::complex<long double>* z) { *z = log(*z); }
#else
void take_log(aligned::complex<long double>* z) { *z = log(*z); }
#endif
