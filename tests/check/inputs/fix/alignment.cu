typedef struct { double low, high; } Bounds;
struct Two { Bounds first, second; };

__host__ __device__ double extent(Bounds b) { return b.high - b.low; }
__global__ void copy(const Bounds* in, Bounds* out) { out[threadIdx.x] = in[threadIdx.x]; }
