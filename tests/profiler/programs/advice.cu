// Kernels that are easy to advise wrongly. Each NAME_fixed has the edit that NAME is advised, line for line.

#include <curand_kernel.h>
#include <thrust/device_vector.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>

#include <aligned/access.hpp>
#include <aligned/elementwise.hpp>
#include <aligned/warp_access.hpp>

__global__ void rows_on_x(float* matrix, int width) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  const int column = blockIdx.y * blockDim.y + threadIdx.y;
  matrix[row * width + column] *= 0.5F;
}

__global__ void rows_on_x_fixed(float* matrix, int width) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  matrix[row * width + column] *= 0.5F;
}

__global__ void spread(const int* index, const double* values, double* corners, int cells) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= cells) return;
  const double value = values[index[cell]];
  for (int k = 0; k < 8; ++k) {
    const int at = 8 * cell + k;
    corners[at] = value * k;
  }
}

__global__ void spread_fixed(const int* index, const double* values, double* corners, int cells) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= cells) return;
  const double value = values[index[cell]];
  for (int k = 0; k < 8; ++k) corners[k * cells + cell] = value * k;
}

__global__ void collect(const double* corners, double* sums, int cells) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= cells) return;
  double sum = 0;
  for (int k = 0; k < 8; ++k) sum += corners[8 * cell + k];
  sums[cell] = sum;
}

__global__ void collect_fixed(const double* corners, double* sums, int cells) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= cells) return;
  double sum = 0;
  for (int k = 0; k < 8; ++k) sum += corners[k * cells + cell];
  sums[cell] = sum;
}

struct Body {
  double x, v, unused[6];
};

__global__ void step(Body* bodies, const int* count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < *count) bodies[i].x += bodies[i].v;
}

struct Row {
  int v[4096];
};

__global__ void sum_rows(const Row* rows, int* sums) {
  const int r = blockIdx.x * blockDim.x + threadIdx.x;
  int sum = 0;
  for (int k = 0; k < 4096; ++k) sum += rows[r].v[k];
  sums[r] = sum;
}

__global__ void sum_rows_fixed(const Row* rows, int* sums) {
  const int r = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  int sum = 0;
  for (int k = threadIdx.x % 32; k < 4096; k += 32) sum += rows[r].v[k];
  sum = __reduce_add_sync(~0U, sum);
  if (threadIdx.x % 32 == 0) sums[r] = sum;
}

__global__ void normalise(const float* in, float* out, int width) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  const float* x = in + row * width;
  float* y = out + row * width;
  float total = 1;
  for (int k = 0; k < width; ++k) total += x[k];
  for (int k = 0; k < width; ++k) y[k] = x[k] / total;
}

__global__ void normalise_fixed(const float* in, float* out, int width) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  const float* x = in + row * width;
  float* y = out + row * width;
  float total = 1.0F / 32;
  for (int k = threadIdx.x % 32; k < width; k += 32) total += x[k];
  for (int apart = 16; apart > 0; apart /= 2) total += __shfl_xor_sync(~0U, total, apart);
  for (int k = threadIdx.x % 32; k < width; k += 32) y[k] = x[k] / total;
}

// Each element needs the one before it, so a warp cannot share a row.
__global__ void running_sums(float* rows, int width) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  for (int k = 1; k < width; ++k) rows[row * width + k] += rows[row * width + k - 1];
}

// It is launched with blocks of several rows, and ignores threadIdx.y.
__global__ void row_products(const float* matrix, const float* x, float* y, int width) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < width; ++k) sum += matrix[row * width + k] * x[k];
  y[row] = sum;
}

struct Tally {
  int v[16];
};
struct alignas(16) AlignedTally {
  int v[16];
};

__global__ void accumulate(Tally* totals, const Tally* parts, int rounds) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    for (int k = 0; k < 16; ++k) totals[i].v[k] += parts[i].v[k];
  }
}

__global__ void accumulate_fixed(AlignedTally* totals, const AlignedTally* parts, int rounds) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    AlignedTally total = aligned::load(&totals[i]);
    const AlignedTally part = aligned::load(&parts[i]);
    for (int k = 0; k < 16; ++k) total.v[k] += part.v[k];
    aligned::store(&totals[i], total);
  }
}

__host__ __device__ inline unsigned mixed(unsigned bits) {
  bits *= 2654435761U;
  bits ^= bits >> 15U;
  bits *= 2246822519U;
  return bits ^ bits >> 13U;
}

__global__ void search(const double* sorted, int length, int* found) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const double key = mixed(i) % length;
  int low = 0;
  for (int high = length - 1; high - low > 1;) {
    const int middle = low + (high - low) / 2;
    (sorted[middle] > key ? high : low) = middle;
  }
  found[i] = low;
}

struct alignas(16) Position {
  double x, y, z, w;
};

__global__ void gather(const Position* positions, const int* near, double* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const Position own = positions[i];
  double sum = 0;
  for (int k = 0; k < 64; ++k) {
    const Position other = positions[near[k * count + i]];
    sum += other.x * own.x + other.y * own.y + other.z * own.z;
  }
  out[i] = sum;
}

struct alignas(16) Material {
  float at[12];
};

__device__ float weight_of(const Material& material) {
  float sum = 0;
  for (const float part : material.at) sum += part;
  return sum;
}

__global__ void look_up(const Material* table, const int* near, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const Material material = table[near[i]];
  out[i] = weight_of(material);
}

__global__ void look_up_fixed(const Material* table, const int* near, float* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const Material material = aligned::warp_load(table, near[i], count);
  out[i] = weight_of(material);
}

struct Particle {
  float x, y, z, vx, vy, vz, mass, charge;
};
struct alignas(16) AlignedParticle {
  float x, y, z, vx, vy, vz, mass, charge;
};

// The compiler drops the stores of the fields that stay.
template <class P>
__device__ P drifted(P p, float dt) {
  p.x += dt * p.vx;
  p.y += dt * p.vy;
  p.z += dt * p.vz;
  p.mass *= p.charge;
  return p;
}

__global__ void drift(Particle* particles, float dt) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  particles[i] = drifted(particles[i], dt);
}

__global__ void drift_fixed(AlignedParticle* particles, float dt) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  aligned::store(&particles[i], drifted(aligned::load(&particles[i]), dt));
}

struct Rgb {
  unsigned r, g, b;
};

__global__ void few_blocks(const Rgb* in, Rgb* out, int count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) out[i] = in[i];
}

__global__ void few_blocks_fixed(const Rgb* in, Rgb* out, int count) {
  aligned::elementwise(
      count, [&](size_t, const Rgb& in_i, Rgb& out_i) { out_i = in_i; }, aligned::reads(in),
      aligned::writes(out));
}

struct Six {
  float a, b, c, d, e, f;
};

__global__ void shifted(const Six* in, Six* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i + 1 < count) out[i + 1] = in[i + 1];
}

__global__ void shifted_fixed(const Six* in, Six* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const Six value = aligned::warp_load(in, i + 1, count);
  aligned::warp_store(out, i + 1, count, value);
}

__global__ void draw(curandState* states, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  curandState state = states[i];
  out[i] = curand_uniform(&state);
  states[i] = state;
}

__global__ void draw_fixed(curandState* states, float* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  curandState state = aligned::warp_load(states, i, count);
  out[i] = curand_uniform(&state);
  aligned::warp_store(states, i, count, state);
}

__global__ void scale_points(float3* points) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float3 point = points[i];
  points[i] = {2 * point.x, 2 * point.y, 2 * point.z};
}

void fill_triples(float* triples, int count) {
  thrust::for_each_n(thrust::device, thrust::counting_iterator<int>(0), count, [=] __device__(int i) {
    for (int k = 0; k < 3; ++k) triples[3 * i + k] = static_cast<float>(k);
  });
}

template <class T>
T* zeroed(std::size_t count) {
  T* memory = nullptr;
  cudaMalloc(&memory, count * sizeof(T));
  cudaMemset(memory, 0, count * sizeof(T));
  return memory;
}

struct Scrambled {
  unsigned limit;
  __device__ unsigned operator()(unsigned i) const { return mixed(i) % limit; }
};

int main() {
  constexpr int many = 1 << 21;
  constexpr int blocks = many / 256;
  constexpr int side = 4096;
  rows_on_x<<<dim3(side / 4, side / 4), dim3(4, 4)>>>(zeroed<float>(side * side), side);
  rows_on_x_fixed<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(zeroed<float>(side * side), side);

  auto* corners = zeroed<double>(8 * many);
  spread<<<blocks, 256>>>(zeroed<int>(many), zeroed<double>(many), corners, many);
  collect<<<blocks, 256>>>(corners, zeroed<double>(many), many);
  corners = zeroed<double>(8 * many);
  spread_fixed<<<blocks, 256>>>(zeroed<int>(many), zeroed<double>(many), corners, many);
  collect_fixed<<<blocks, 256>>>(corners, zeroed<double>(many), many);

  int* count = zeroed<int>(1);
  cudaMemcpy(count, &many, sizeof(many), cudaMemcpyHostToDevice);
  step<<<blocks, 256>>>(zeroed<Body>(many), count);

  sum_rows<<<16, 256>>>(zeroed<Row>(4096), zeroed<int>(4096));
  sum_rows_fixed<<<16 * 32, 256>>>(zeroed<Row>(4096), zeroed<int>(4096));
  normalise<<<256, 32>>>(zeroed<float>(8192 * 768), zeroed<float>(8192 * 768), 768);
  normalise_fixed<<<256 * 32, 32>>>(zeroed<float>(8192 * 768), zeroed<float>(8192 * 768), 768);
  running_sums<<<32, 256>>>(zeroed<float>(8192 * 256), 256);
  row_products<<<64, dim3(32, 8)>>>(zeroed<float>(2048 * 2048), zeroed<float>(2048), zeroed<float>(2048),
                                    2048);
  accumulate<<<16, 256>>>(zeroed<Tally>(4096), zeroed<Tally>(4096), 200);
  accumulate_fixed<<<16, 256>>>(zeroed<AlignedTally>(4096), zeroed<AlignedTally>(4096), 200);

  thrust::device_vector<double> sorted(768604);
  thrust::sequence(sorted.begin(), sorted.end());
  search<<<2048, 256>>>(sorted.data().get(), static_cast<int>(sorted.size()), zeroed<int>(2048 * 256));

  constexpr int atoms = 1 << 17;
  thrust::device_vector<int> near(64 * atoms);
  thrust::tabulate(near.begin(), near.end(), Scrambled{atoms});
  gather<<<atoms / 256, 256>>>(zeroed<Position>(atoms), near.data().get(), zeroed<double>(atoms), atoms);
  look_up<<<blocks, 256>>>(zeroed<Material>(atoms), near.data().get(), zeroed<float>(many));
  look_up_fixed<<<blocks, 256>>>(zeroed<Material>(atoms), near.data().get(), zeroed<float>(many), atoms);
  thrust::sort(near.begin(), near.end());  // library

  drift<<<4 * blocks, 256>>>(zeroed<Particle>(4 * many), 0.5F);
  drift_fixed<<<4 * blocks, 256>>>(zeroed<AlignedParticle>(4 * many), 0.5F);
  few_blocks<<<64, 256>>>(zeroed<Rgb>(2 * many), zeroed<Rgb>(2 * many), 2 * many);
  few_blocks_fixed<<<aligned::elementwise_blocks<Rgb, Rgb>(2 * many, 256), 256>>>(
      zeroed<Rgb>(2 * many), zeroed<Rgb>(2 * many), 2 * many);
  shifted<<<blocks, 256>>>(zeroed<Six>(many + 1), zeroed<Six>(many + 1), many + 1);
  shifted_fixed<<<blocks, 256>>>(zeroed<Six>(many + 1), zeroed<Six>(many + 1), many + 1);
  draw<<<blocks, 256>>>(zeroed<curandState>(many), zeroed<float>(many));
  draw_fixed<<<blocks, 256>>>(zeroed<curandState>(many), zeroed<float>(many), many);
  scale_points<<<blocks, 256>>>(zeroed<float3>(many));
  fill_triples(zeroed<float>(3 * many), many);
  return cudaDeviceSynchronize();
}
