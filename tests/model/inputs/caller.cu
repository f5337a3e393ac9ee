struct Span { float* data; int size; };
__device__ float& every_other(Span span, int i);

extern "C" __global__ void caller(Span span) {
  if (threadIdx.x < span.size) every_other(span, threadIdx.x) = 1;
}
