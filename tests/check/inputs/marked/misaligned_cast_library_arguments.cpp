// No cast is written. cuFFT wants real data aligned as pairs, and cuBLAS wants what a data type implies.
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cufft.h>

constexpr int grid = 35 * 35 * 35;

void transform(cufftHandle plan, cufftDoubleComplex* spectrum) {
  double* grids;
  cudaMalloc(&grids, 3 * grid * sizeof(double));
  cufftExecD2Z(plan, grids, spectrum);
  cufftExecD2Z(plan, grids + grid, spectrum);  // expect: misaligned-cast
  cufftExecD2Z(plan, grids + grid + 1, spectrum + 1);
}

void transform_back(cufftHandle plan, cufftComplex* spectrum, float* signal, int length) {
  cufftExecC2R(plan, spectrum, signal + 1);  // expect: misaligned-cast
  cufftExecC2R(plan, spectrum, signal + 2 * length);
}

void multiply(cublasHandle_t handle, int n) {
  char* arena;
  cudaMalloc(&arena, 1 << 24);
  const int one = 1;
  cublasSetWorkspace(handle, arena + 1000, 1 << 22);  // expect: misaligned-cast
  cublasSetWorkspace(handle, arena + 1024, 1 << 22);
  cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, n, n, &one, arena + 2, CUDA_R_8I, n, arena, CUDA_R_8I, n, &one,  // expect: misaligned-cast
               arena, CUDA_R_32I, n, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT);
  cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, n, n, &one, arena + 2, CUDA_R_16F, n, arena, CUDA_R_16F, n, &one,
               arena + 4, CUDA_R_32F, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}
