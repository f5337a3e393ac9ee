struct Span {
  float* data;
  __device__ float& operator[](int i) const { return data[i]; }
};
__global__ void through_accessor(Span span, float4* out) {
  *out = *(float4*)&span[threadIdx.x];  // expect: misaligned-cast
}
__global__ void after_block() {
  __shared__ float tile[64];
  double* total = (double*)(tile + blockDim.x);  // expect: misaligned-cast
  *total = 1;
}
__global__ void byte_atomic(unsigned char* bytes) {
  unsigned char* mine = bytes + threadIdx.x;
  atomicAdd((unsigned*)(mine - ((size_t)mine & 3)), 1);
}
void start() {
  dim3 block(33);
  after_block<<<1, block>>>();
}
