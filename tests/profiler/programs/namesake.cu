// A second kernel named step: in like-launches itself, and in two plug-ins with different strides.

static __global__ void step(unsigned* data) { data[(blockIdx.x * blockDim.x + threadIdx.x) * STRIDE] += 1; }

extern "C" __attribute__((visibility("default"))) void run_step(unsigned* data) { step<<<1024, 256>>>(data); }
