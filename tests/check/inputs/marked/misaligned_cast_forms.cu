#define FLOAT4(x) (reinterpret_cast<float4*>(&(x))[0])
struct Record { int id; float values[4]; int pad[3]; };

__global__ void per_thread(const float* in, float4* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  out[i] = *reinterpret_cast<const float4*>(in + i);  // expect: misaligned-cast
}
__global__ void fixed_offset(const float* in, float4* out, int row) {
  out[0] = ((const float4*)(in + 4 * row + 1))[threadIdx.x];  // expect: misaligned-cast
}
__global__ void odd_records(const unsigned char* bytes, unsigned* out) {
  out[threadIdx.x] = *(const unsigned*)(const void*)(bytes + 7 * threadIdx.x);  // expect: misaligned-cast
}
__global__ void padded_tile(float4* out) {
  __shared__ __align__(16) float tile[32][33];
  out[threadIdx.x] = FLOAT4(tile[threadIdx.x][0]);  // expect: misaligned-cast
}
__global__ void member(Record* records, float4* out) {
  out[threadIdx.x] = reinterpret_cast<float4&>(records[threadIdx.x].values);  // expect: misaligned-cast
}
__global__ void second_turn(const float* in, float2* out, int n) {
  for (int i = 0; i < n; i += 3) out[i] = __ldg(reinterpret_cast<const float2*>(&in[i]));  // expect: misaligned-cast
}
template <class Wide> __device__ Wide load(const float* from) {
  return *reinterpret_cast<const Wide*>(from);  // expect: misaligned-cast
}
__global__ void through_helper(const float* in, float4* out) { out[threadIdx.x] = load<float4>(in + 2 * threadIdx.x); }

__global__ void rows(const float* in, float4* out, int pitch) {
  out[blockIdx.x] = *reinterpret_cast<const float4*>(in + blockIdx.x * pitch);  // expect: misaligned-cast
}
__global__ void shifted(const float* in, float4* out) {
  out[threadIdx.x] = reinterpret_cast<const float4*>(in)[threadIdx.x];  // expect: misaligned-cast
}
static void start_rows(const float* in, float4* out, int pitch) { rows<<<dim3(8), 1>>>(in, out, pitch); }
int main() {
  float* in;
  float4* out;
  if (cudaMalloc(&in, 4096) != cudaSuccess || cudaMalloc((void**)&out, 4096) != cudaSuccess) return 1;
  start_rows(in, out, 30);
  shifted<<<1, 32>>>(in + 1, out);
}
