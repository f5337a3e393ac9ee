// long_kernels stencil|product|paths|stride SECONDS [SHARE]: one launch that takes about that long on an
// H100, and a checksum of what it wrote. With SHARE it runs only that share of the rows, blocks or steps.

#include <cmath>
#include <cstdio>
#include <string>

namespace {

__device__ unsigned long long total;

__device__ std::size_t thread_index() { return blockIdx.x * std::size_t{blockDim.x} + threadIdx.x; }
__device__ std::size_t thread_count() { return gridDim.x * std::size_t{blockDim.x}; }

__device__ float next_random(unsigned& state) {
  state = state * 1664525U + 1013904223U;
  return static_cast<float>(state >> 8U) / (1U << 24U);
}

__global__ void fill(float* data, std::size_t count) {
  for (std::size_t i = thread_index(); i < count; i += thread_count()) {
    unsigned state = static_cast<unsigned>(i) * 2654435761U;
    data[i] = next_random(state);
  }
}

__global__ void add_up(const unsigned* data, std::size_t count) {
  unsigned long long sum = 0;
  for (std::size_t i = thread_index(); i < count; i += thread_count()) sum += data[i] * (i | 1U);
  atomicAdd(&total, sum);
}

__global__ void stencil(const float* in, float* out, int side, int radius) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x < radius || y < radius || x >= side - radius || y >= side - radius) return;
  float sum = 0;
  for (int row = y - radius; row <= y + radius; ++row) {
    for (int column = x - radius; column <= x + radius; ++column) sum += in[row * side + column];
  }
  out[y * side + x] = sum;
}

constexpr int tile = 32;

__global__ void product(const float* a, const float* b, float* c, int side) {
  __shared__ float of_a[tile][tile], of_b[tile][tile];
  const unsigned x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * tile + y,
                 column = blockIdx.x * tile + x;
  float sum = 0;
  for (int k = 0; k < side; k += tile) {
    of_a[y][x] = a[row * side + k + x];
    of_b[y][x] = b[(k + y) * side + column];
    __syncthreads();
    for (int i = 0; i < tile; ++i) sum += of_a[y][i] * of_b[i][x];
    __syncthreads();
  }
  c[row * side + column] = sum;
}

struct Sphere {
  float3 centre;
  float radius, brightness;
};

// Each ray goes from sphere to sphere, and keeps what it met on a stack.
__global__ void paths(const Sphere* spheres, float3* image, int rays) {
  constexpr int sphere_count = 64, most_bounces = 8;
  auto state = static_cast<unsigned>(thread_index()) * 747796405U;
  float light = 0;
  for (int ray = 0; ray < rays; ++ray) {
    float met[most_bounces];
    int bounces = 0;
    for (float3 at{next_random(state), next_random(state), 0};
         bounces < most_bounces && next_random(state) < 0.8F;) {
      int nearest = 0;
      float least = 1e9F;
      for (int i = 0; i < sphere_count; ++i) {
        const Sphere& each = spheres[i];
        const float distance =
            norm3df(each.centre.x - at.x, each.centre.y - at.y, each.centre.z - at.z) - each.radius / 8;
        if (distance < least) nearest = i;
        least = fminf(least, distance);
      }
      met[bounces++] = spheres[nearest].brightness;
      at = {next_random(state), next_random(state), spheres[nearest].centre.z};
    }
    float carried = 0;
    while (bounces > 0) carried = carried / 2 + met[--bounces];
    light += carried;
  }
  image[thread_index()] = {light, light / 2, light / 4};
}

struct Particle {
  float x, y, z, speed;
};

__global__ void stride(Particle* particles, std::size_t count, int steps) {
  for (int step = 0; step < steps; ++step) {
    for (std::size_t i = thread_index(); i < count; i += thread_count()) particles[i].x += particles[i].speed;
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const std::string which = argv[1];
  const double seconds = std::stod(argv[2]);
  const double share = argc > 3 ? std::stod(argv[3]) : 1;
  const auto part_of = [&](double whole) { return static_cast<int>(std::ceil(share * whole)); };
  constexpr std::size_t count = 1U << 28U;
  float* data = nullptr;
  cudaMalloc(&data, 3 * count * sizeof *data);
  float* out = data + 2 * count;
  fill<<<4096, 256>>>(data, 3 * count);
  if (which == "stencil") {
    constexpr int side = 16384;
    const auto radius = static_cast<int>(75 * std::sqrt(seconds));
    const int rows = radius + part_of(side - radius);
    stencil<<<dim3(side / 32, (rows + 7) / 8), dim3(32, 8)>>>(data, out, side, radius);
  } else if (which == "product") {
    const int tiles = std::min(static_cast<int>(512 * std::cbrt(seconds)), 512);
    product<<<dim3(tiles, part_of(tiles)), dim3(tile, tile)>>>(data, data + count, out, tiles * tile);
  } else if (which == "paths") {
    paths<<<part_of(8100), 256>>>(reinterpret_cast<Sphere*>(data), reinterpret_cast<float3*>(out),
                                  static_cast<int>(680 * seconds));
  } else {
    stride<<<1056, 256>>>(reinterpret_cast<Particle*>(out), count / 4, part_of(1400 * seconds));
  }
  add_up<<<1024, 256>>>(reinterpret_cast<unsigned*>(out), count);
  unsigned long long checksum = 0;
  if (cudaMemcpyFromSymbol(&checksum, total, sizeof checksum) != cudaSuccess) return 1;
  std::printf("checksum %llx\n", checksum);
}
