#ifdef __CUDACC__
#include <cuda_fp16.h>
#define BOTH __host__ __device__
#else
#define BOTH
#endif

struct Weight {
#ifdef __CUDACC__
  __half value;
#else
  unsigned short value;
#endif
  BOTH int size() const { return 2; }
};
struct Shape { __device__ virtual float area() const = 0; char kind; };
struct Circle : Shape { __device__ float area() const override { return 1; } char flag; };

__global__ void use(Weight weight, Shape** shapes, Circle* circle, float* out) { *out = shapes[0]->area(); }
