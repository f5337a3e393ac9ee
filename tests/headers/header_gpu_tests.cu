// One unit, because nvcc reads GoogleTest three times for each, and CMake 3.25 has no unity builds for CUDA.

#include "access_gpu_test.cu"
#include "contention_gpu_test.cu"
#include "elementwise_gpu_test.cu"
#include "relaid_gpu_test.cu"
#include "soa_gpu_test.cu"
#include "tensor_map_gpu_test.cu"
