// Three kernels, built once with plain structs and once (DEMO_ALIGNED) with aligned ones.

#include <cstdio>

#ifdef DEMO_ALIGNED
#include <aligned/align.hpp>
#include <aligned/complex.hpp>

using Complex = aligned::complex<double>;
struct ALIGNED_AS(16) Particle {
  float x, y, z, vx, vy, vz, mass, age;
};
#else
struct Complex {
  double re, im;
};
struct Particle {
  float x, y, z, vx, vy, vz, mass, age;
};
#endif

__global__ void conjugate(const Complex* in, Complex* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const Complex c = in[i];
  out[i] = Complex{c.re, -c.im};
}

// One radix-2 stage, whose pairs lie `half` elements apart.
__global__ void butterfly(const Complex* in, const Complex* twiddles, Complex* out, unsigned half) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const Complex a = in[i];
  const Complex b = in[i + half];
  const Complex w = twiddles[i];
  const Complex t{w.re * b.re - w.im * b.im, w.re * b.im + w.im * b.re};
  out[i] = Complex{a.re + t.re, a.im + t.im};
  out[i + half] = Complex{a.re - t.re, a.im - t.im};
}

__global__ void advance(const Particle* in, Particle* out, float dt) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  Particle p = in[i];
  p.x += dt * p.vx;
  p.y += dt * p.vy;
  p.z += dt * p.vz;
  p.age += dt;
  out[i] = p;
}

int main() {
  constexpr std::size_t bytes = std::size_t{256} << 20U;
  constexpr unsigned block = 256;
  constexpr unsigned numbers = bytes / sizeof(Complex);
  constexpr unsigned particles = bytes / sizeof(Particle);
  void* buffers[3] = {};
  for (void*& buffer : buffers) {
    cudaMalloc(&buffer, bytes);
    cudaMemset(buffer, 0x3c, bytes);
  }
  const auto* in = static_cast<Complex*>(buffers[0]);
  auto* out = static_cast<Complex*>(buffers[1]);
  conjugate<<<numbers / block, block>>>(in, out);
  butterfly<<<numbers / 2 / block, block>>>(in, static_cast<Complex*>(buffers[2]), out, numbers / 2);
  advance<<<particles / block, block>>>(static_cast<Particle*>(buffers[0]),
                                        static_cast<Particle*>(buffers[1]), 0.1F);
  Particle last{};
  cudaMemcpy(&last, static_cast<Particle*>(buffers[1]) + particles - 1, sizeof last, cudaMemcpyDeviceToHost);
  std::printf("the last particle is at x = %g\n", last.x);
  const cudaError_t status = cudaGetLastError();
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
