// What CUDA 13 removed from the runtime. The project's own toolkit may be older than the checker's.
#pragma once

#include "device_properties.h"

#include_next <cuda_runtime_api.h>

#if CUDART_VERSION >= 13000
#if defined(__cplusplus)
extern "C" {
#endif
cudaError_t cudaThreadSynchronize(void);
cudaError_t cudaThreadExit(void);
cudaError_t cudaThreadSetLimit(enum cudaLimit, size_t);
cudaError_t cudaThreadGetLimit(size_t*, enum cudaLimit);
cudaError_t cudaThreadSetCacheConfig(enum cudaFuncCache);
cudaError_t cudaThreadGetCacheConfig(enum cudaFuncCache*);
#if defined(__cplusplus)
}
extern "C++" {
cudaError_t cudaMemPrefetchAsync(const void*, size_t, int device, cudaStream_t = 0);
cudaError_t cudaMemAdvise(const void*, size_t, enum cudaMemoryAdvise, int device);
}
#endif
#endif
