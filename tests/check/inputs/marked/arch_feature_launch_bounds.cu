// flags: -std=c++17 -gencode arch=compute_80,code=sm_80 -gencode arch=compute_86,code=sm_86
// An SM of sm_80 holds 2,048 threads in 32 blocks, and one of sm_86 holds 1,536 in 16. ptxas warns of each marked line.
template <int Slices, int Resident>
struct Shape {
  static constexpr int threads = 32 * Slices, resident = Resident;
};
template <class S>
__global__ void __launch_bounds__(S::threads, S::resident) too_many(float* p) { *p = 1; }  // expect: arch-feature
template <class S>
__global__ void __launch_bounds__(S::threads, S::resident) fitting(float* p) { *p = 1; }
void run(float* p) {
  too_many<Shape<20, 3>><<<64, 640>>>(p);
  fitting<Shape<20, 2>><<<64, 640>>>(p);
}

__global__ void __launch_bounds__(32, 24) many_blocks(float* p) { *p = 1; }    // expect: arch-feature
__global__ __launch_bounds__(100, 13) void partial_warps(float* p) { *p = 1; }  // expect: arch-feature
__launch_bounds__(1024) __global__ void one_block(float* p) { *p = 1; }

#if __CUDA_ARCH__ == 800
#define RESIDENT 2
#else
#define RESIDENT 1
#endif
__global__ void __launch_bounds__(1024, RESIDENT) adapted(float* p) { *p = 1; }
