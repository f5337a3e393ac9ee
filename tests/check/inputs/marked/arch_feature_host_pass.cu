// flags: -gencode arch=compute_75,code=sm_75 -gencode arch=compute_80,code=sm_80
// The host pass has no __CUDA_ARCH__, so there a test of its value takes the branch for the oldest GPUs.
#if __CUDA_ARCH__ < 600
__device__ double atomicAdd(double* at, double more) {  // expect: arch-feature
  return __longlong_as_double(atomicExch((unsigned long long*)at, __double_as_longlong(*at + more)));
}
#endif
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
__device__ double atomicAdd_block(double* at, double more) { return *at += more; }
#endif

#if __CUDA_ARCH__ >= 200
const int block_threads = 1024;
#define TILE 32
#define UNROLLING 4
#define WARP 32
#else
const int block_threads = 512;  // expect: arch-feature
#define TILE 16                 // expect: arch-feature
#define UNROLLING 2
#define WARP 32
#endif
const int block_warps = block_threads / WARP;

#if defined(__CUDA_ARCH__)
constexpr bool on_gpu = true;
#else
constexpr bool on_gpu = false;
#endif

template <int Tile>
__global__ void total(const double* in, double* sum) { atomicAdd(sum, in[threadIdx.x * UNROLLING]); }
bool run(const double* in, double* sum) {
  total<TILE><<<1, block_warps * WARP>>>(in, sum);
  return on_gpu;
}
