// Built for compute_75 and compute_90, and run without a GPU. nvcc itself compares the host with the last
// alone.

#include <aligned/layout.hpp>

struct Right {
  char tag;
  double values[2];
};
ALIGNED_ASSERT_SAME_ON_HOST_AND_DEVICE(Right);

struct Parameters {
  int n;
#if !defined(FIRST_TARGET_DIFFERS) || !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
  int stages;
#endif
  float scale;
};
ALIGNED_ASSERT_SAME_ON_HOST_AND_DEVICE(Parameters);

int main() { std::puts("reached main"); }
