struct Span { float* data; int size; };
__device__ float& every_other(Span span, int i) { return span.data[2 * i]; }
