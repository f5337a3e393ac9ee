// cuBLAS kernels whose accesses would get advice if they were the user's.
#include <cublas_v2.h>

int main() {
  const int count = 1 << 24;
  float* values = nullptr;
  cudaMalloc(&values, count * sizeof(float));
  cudaMemset(values, 0x3c, count * sizeof(float));
  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  const float factor = 2;
  cublasSscal(handle, count, &factor, values, 1);
  cublasSscal(handle, count / 8, &factor, values, 8);
  return cudaDeviceSynchronize();
}
