// One particle update, written three ways. Run it under coalesce-report to compare them.

#include <aligned/layout.hpp>
#include <aligned/soa.hpp>
#include <aligned/warp_access.hpp>

#include <cstdio>
#include <tuple>

// aligned-check: ignore[under-aligned]
struct Particle {
  float x, y, z;
  float vx, vy, vz;
  float mass;
  int id;
};
ALIGNED_ASSERT_NO_PADDING(Particle);

constexpr unsigned count = 1'000'003;
constexpr unsigned threads = 128;
constexpr float time_step = 0.5F;

ALIGNED_HOST_DEVICE Particle advanced(Particle p) {
  p.vz -= time_step;
  p.x += p.vx * time_step;
  p.y += p.vy * time_step;
  p.z += p.vz * time_step;
  return p;
}

// Neighbouring lanes are 32 bytes apart, so each access uses an eighth of what it touches.
__global__ void advance_plain(Particle* particles) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) particles[i] = advanced(particles[i]);
}

// The same array, moved a warp at a time. The calls check the bounds.
__global__ void advance_cooperative(Particle* particles) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  aligned::warp_store(particles, i, count, advanced(aligned::warp_load(particles, i, count)));
}

// One array for each field: mass and id are never read, and only what changed is written.
__global__ void advance_soa(aligned::soa_view<Particle> particles) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= particles.size()) return;
  const Particle p = advanced(particles[i]);
  particles[i].x = p.x;
  particles[i].y = p.y;
  particles[i].z = p.z;
  particles[i].vz = p.vz;
}

// Every value is a small multiple of a quarter, so host and device agree exactly.
bool report(const char* name, const std::vector<Particle>& before, const std::vector<Particle>& after) {
  const auto fields = [](const Particle& p) {
    return std::tuple(p.x, p.y, p.z, p.vx, p.vy, p.vz, p.mass, p.id);
  };
  unsigned wrong = 0;
  for (unsigned i = 0; i < count; ++i) wrong += fields(after[i]) != fields(advanced(before[i]));
  std::printf("%-12s %u of %u particles differ from the host's\n", name, wrong, count);
  return wrong == 0;
}

int main() try {
  std::vector<Particle> start(count);
  for (unsigned i = 0; i < count; ++i) {
    const auto x = static_cast<float>(i % 1000);
    start[i] = {x, -x, 2 * x, 1, x + 2, 3 - x, x + 1, static_cast<int>(i)};
  }
  aligned::device_array<Particle> plain(start);
  aligned::device_array<Particle> cooperative(start);
  aligned::soa_vector<Particle> soa(start);

  constexpr unsigned blocks = (count + threads - 1) / threads;
  advance_plain<<<blocks, threads>>>(plain.data());
  advance_cooperative<<<blocks, threads>>>(cooperative.data());
  advance_soa<<<blocks, threads>>>(soa.view());
  aligned::check_cuda(cudaGetLastError(), "a launch");

  bool right = report("plain", start, plain.to_host());
  right &= report("cooperative", start, cooperative.to_host());
  right &= report("SoA", start, soa.to_host());
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
