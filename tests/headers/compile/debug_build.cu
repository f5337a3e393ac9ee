// Compiled with -G, where nothing is inlined and ptxas warns about any recursion.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <aligned/complex.hpp>
#include <aligned/elementwise.hpp>
#include <aligned/layout.hpp>
#include <aligned/shared_tile.hpp>
#include <aligned/soa.hpp>
#include <aligned/warp_atomic.hpp>

__global__ void divide(aligned::complex<double>* z) { z[0] = atanh(pow(z[0] / z[1], 3)); }

// The device pass reads host code too.
aligned::complex<long double> on_the_host(const aligned::complex<long double>& z) {
  return atanh(pow(z / sqrt(z), exp(z))) * abs(tanh(asin(z)));
}

struct Particle {
  float x, vx;
  float3 force;
};

__global__ void step(aligned::soa_view<Particle> p, float dt) { p[threadIdx.x].x += dt * p[threadIdx.x].vx; }

struct alignas(8) Block {
  __half2 scale;
  int code;
};
ALIGNED_ASSERT_NO_PADDING(Block);

struct Nested {
  Block blocks[3];
  __nv_bfloat162 weights[300];
};
static_assert(aligned::is_byte_copyable_v<Nested>);

__global__ void copy(Block* blocks, size_t n, float* sum) {
  aligned::store(blocks + 1, aligned::load(blocks));
  aligned::warp_store(blocks + n, threadIdx.x, n, aligned::warp_load(blocks, threadIdx.x, n));
  aligned::elementwise(n, [](size_t, Block& block) { ++block.code; }, aligned::updates(blocks));
  aligned::elementwise(
      n, [](size_t, Particle& p) { ++p.x; }, aligned::updates(reinterpret_cast<Particle*>(sum)));
  __shared__ aligned::swizzled_tile<__half2, 32, 32> tile;
  tile[threadIdx.x][0] = blocks->scale;
  aligned::warp_atomic_add(sum, __low2float(tile[0][0]));
}
