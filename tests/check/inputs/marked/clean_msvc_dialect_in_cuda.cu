// flags: -std=c++17 -arch=sm_80 --target=x86_64-pc-windows-msvc -fms-compatibility-version=19.44
// Microsoft's documented way to get M_PI, though nvcc has read math.h already.
#define _USE_MATH_DEFINES
#include <math.h>
#include <stdio.h>

#if defined(_MSC_VER)
#define __attribute__(list)
#endif

__global__ void turn(double* angle) { angle[threadIdx.x] += M_PI; }

void report(cudaError_t status) { printf("failed: %d\n", status); }
