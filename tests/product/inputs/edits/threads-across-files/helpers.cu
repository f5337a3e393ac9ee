#include "rows.h"

__device__ float cubed(float x) { return x * squared(x); }
__device__ void add_twice(float& sum, const float* more) { sum += 2 * *more; }
__device__ float by_lane(float x) { return x + threadIdx.x; }
__device__ float through_others(float x) { return cubed(by_lane(x)); }

__device__ float calls;
__device__ float counted(float x) { return ++calls + x; }
__device__ float sneaky(const float* x) { return ++*const_cast<float*>(x); }
