// The form of cuCtxCreate that CUDA 13 removed.
#pragma once

#include_next <cuda.h>

#if CUDA_VERSION >= 13000 && defined(__cplusplus)
extern "C++" CUresult cuCtxCreate(CUcontext*, unsigned int flags, CUdevice);
#endif
