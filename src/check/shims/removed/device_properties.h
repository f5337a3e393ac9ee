// Adds the members that CUDA 13 removed to cudaDeviceProp.
#pragma once

#if __aligned_toolkit >= 13000
#define multiProcessorCount                                                                                 \
  multiProcessorCount, clockRate, deviceOverlap, kernelExecTimeoutEnabled, computeMode, maxTexture1DLinear, \
      memoryClockRate, singleToDoublePrecisionPerfRatio, cooperativeMultiDeviceLaunch
#include <driver_types.h>
#undef multiProcessorCount
#endif
