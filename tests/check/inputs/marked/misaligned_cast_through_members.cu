#include <algorithm>

struct Buffers { float* in; float* out; int skip; };
struct Cursor {
  __device__ explicit Cursor(float* start) : at(start) {}
  __device__ void advance(int count) { at += count; }
  __device__ float4 wide() const { return *reinterpret_cast<float4*>(at); }  // expect: misaligned-cast
  __device__ float4 wide_again() const { return *reinterpret_cast<float4*>(at); }
  float* at;
};
__device__ void round_up(Buffers& buffers);
__device__ void round_up(float** pointer);

__global__ void from_the_host(Buffers b) {
  const float4 value = reinterpret_cast<float4*>(b.in)[threadIdx.x];
  reinterpret_cast<float4*>(b.out)[threadIdx.x] = value;  // expect: misaligned-cast
  *reinterpret_cast<float4*>(b.in + b.skip) = value;      // expect: misaligned-cast
}

__global__ void made_here(float* x, float4* out) {
  const Buffers braced{x + 2, x, 0};
  const Buffers copy = braced;
  out[0] = *reinterpret_cast<float4*>(copy.in);  // expect: misaligned-cast
  out[1] = *reinterpret_cast<float4*>(copy.out);
  Cursor cursor(x + threadIdx.x);
  out[2] = cursor.wide();
}

__global__ void changed_since(float* x, float4* out) {
  Cursor cursor(x + 1);
  cursor.advance(3);
  out[0] = cursor.wide_again();
  Cursor looped(x);
  for (int i = 0; i < 100; ++i) {
    if (i == 50) looped.advance(3);
    if (i == 0) looped.advance(1);
  }
  out[1] = looped.wide_again();

  Buffers lent{x + 1}, pointed{x + 1}, bound{x + 1}, assigned{x + 1}, aliased{x + 1};
  round_up(lent);
  round_up(&pointed.in);
  auto& [in, unused, skip] = bound;
  in += 3;
  assigned = Buffers{x};
  float*& alias = aliased.in;
  alias += 3;
  out[2] = *reinterpret_cast<float4*>(lent.in);
  out[3] = *reinterpret_cast<float4*>(pointed.in);
  out[4] = *reinterpret_cast<float4*>(bound.in);
  out[5] = *reinterpret_cast<float4*>(assigned.in);
  out[6] = *reinterpret_cast<float4*>(aliased.in);
}

__global__ void counted(float* x) { *reinterpret_cast<float4*>(x) = {}; }

void launch(const int* sizes) {
  float* pool;
  cudaMalloc(&pool, 4096);
  Buffers buffers;
  buffers.in = pool;
  buffers.out = pool + 101;
  buffers.skip = 2;
  from_the_host<<<1, 32>>>(buffers);

  int offset = 1;
  std::for_each(sizes, sizes + 1, [&](int) { offset += 3; });
  counted<<<1, 1>>>(pool + offset);
}
