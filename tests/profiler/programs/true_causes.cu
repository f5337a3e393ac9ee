// Kernels whose plainest symptom is not their cause. Each NAME_fixed has the edit that NAME is to be advised.

#include <cuda_fp16.h>

#include <cstdint>
#include <cstdio>
#include <vector>

#include "launcher.cuh"

__host__ __device__ inline unsigned mixed(unsigned value) {
  value *= 0x9e3779b1U;
  value = (value ^ value >> 16U) * 0x85ebca6bU;
  return value ^ value >> 13U;
}

__device__ inline int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Two tiles with rows of 128 bytes are carved from dynamic shared memory, and read as mma fragments.
template <int Pitch>
__device__ __forceinline__ void multiply_tiles(const uint4* left, const uint4* right, int* out, int steps) {
  extern __shared__ __align__(16) unsigned char arena[];
  unsigned char* left_tile = arena;
  unsigned char* right_tile = arena + 64 * Pitch;
  const int group = threadIdx.x % 32 / 4, word = threadIdx.x % 4;
  for (int i = threadIdx.x; i < 512; i += 128)
    *reinterpret_cast<uint4*>(left_tile + i / 8 * Pitch + i % 8 * 16) = left[blockIdx.x * 512 + i];
  int sums[4] = {};
  for (int step = 0; step < steps; ++step) {
    __syncthreads();
    for (int i = threadIdx.x; i < 512; i += 128)
      *reinterpret_cast<uint4*>(right_tile + i / 8 * Pitch + i % 8 * 16) = right[step * 512 + i];
    __syncthreads();
#pragma unroll
    for (int depth = 0; depth < 32; depth += 8) {
      const auto* a = reinterpret_cast<const unsigned*>(left_tile + (threadIdx.x / 32 * 16 + group) * Pitch);
      const unsigned a0 = a[depth + word], a1 = a[2 * Pitch + depth + word];
      const unsigned a2 = a[depth + word + 4], a3 = a[2 * Pitch + depth + word + 4];
#pragma unroll
      for (int column = 0; column < 64; column += 8) {
        const auto* b = reinterpret_cast<const unsigned*>(right_tile + (column + group) * Pitch);
        const unsigned b0 = b[depth + word], b1 = b[depth + word + 4];
        asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
            "{%0,%1,%2,%3};"
            : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
            : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(b0), "r"(b1));
      }
    }
  }
  out[thread_index()] = sums[0] + sums[1] + sums[2] + sums[3];
}

__global__ void fragments(const uint4* left, const uint4* right, int* out, int steps) {
  multiply_tiles<128>(left, right, out, steps);
}

__global__ void fragments_fixed(const uint4* left, const uint4* right, int* out, int steps) {
  multiply_tiles<144>(left, right, out, steps);
}

// Pairs of records from a table that fits in L2, found through one that does not.
struct Knot {
  double at, value[5];
};

struct alignas(16) AlignedKnot {
  double at, value[5];
};

constexpr int curves = 60, knots_a_curve = 12000, bins = curves * knots_a_curve;

__global__ void fill_bins(int* first_knots) {
  const int i = thread_index();
  if (i < bins * curves) first_knots[i] = i / curves / curves % (knots_a_curve - 1);
}

template <class K>
__device__ float interpolated(const K* __restrict__ knots, const int* __restrict__ first_knots) {
  const unsigned key = mixed(thread_index());
  double total = 0;
  for (int round = 0; round < 15; ++round) {
    const int curve = 4 * round + key % 4;
    const K* pair = knots + curve * knots_a_curve + first_knots[key / 4 % bins * curves + curve];
    double sum = pair[1].at - pair[0].at;
    for (int k = 0; k < 5; ++k) sum += pair[0].value[k] * pair[1].value[k];
    total += sum;
  }
  return static_cast<float>(total);
}

__global__ void interpolate(const Knot* __restrict__ knots, const int* __restrict__ first_knots, float* out) {
  out[thread_index()] = interpolated(knots, first_knots);
}

__global__ void interpolate_fixed(const AlignedKnot* __restrict__ knots, const int* __restrict__ first_knots,
                                  float* out) {
  out[thread_index()] = interpolated(knots, first_knots);
}

// A block reads its row twice, with a reduction between the passes.
__device__ float block_sum(float value) {
  __shared__ float sums[8];
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0U, value, step);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = value;
  __syncthreads();
  float total = 0;
  for (const float sum : sums) total += sum;
  return total;
}

__global__ void scale_rows(const __half* __restrict__ in, std::int8_t* __restrict__ out, int width) {
  const size_t start = size_t{blockIdx.x} * width;
  float sum = 1;
  for (int k = threadIdx.x; k < width; k += blockDim.x) sum += fabsf(__half2float(in[start + k]));
  const float factor = 127 / block_sum(sum);
  for (int k = threadIdx.x; k < width; k += blockDim.x)
    out[start + k] = static_cast<std::int8_t>(__half2float(in[start + k]) * factor);
}

template <class T>
struct alignas(8 * sizeof(T)) Eight {
  T at[8];
};

__global__ void scale_rows_fixed(const Eight<__half>* __restrict__ in, Eight<std::int8_t>* __restrict__ out,
                                 int width) {
  const size_t start = size_t{blockIdx.x} * width / 8;
  float sum = 1;
  for (int k = threadIdx.x; k < width / 8; k += blockDim.x) {
    const uint4 bits = reinterpret_cast<const uint4*>(in)[start + k];
    for (const __half value : reinterpret_cast<const Eight<__half>&>(bits).at)
      sum += fabsf(__half2float(value));
  }
  const float factor = 127 / block_sum(sum);
  for (int k = threadIdx.x; k < width / 8; k += blockDim.x) {
    const uint4 bits = reinterpret_cast<const uint4*>(in)[start + k];
    Eight<std::int8_t> bytes;
    for (int i = 0; i < 8; ++i)
      bytes.at[i] =
          static_cast<std::int8_t>(__half2float(reinterpret_cast<const Eight<__half>&>(bits).at[i]) * factor);
    reinterpret_cast<uint2*>(out)[start + k] = reinterpret_cast<const uint2&>(bytes);
  }
}

// Arrays of structs that no parameter points to.
struct Flow {
  float east, west, north, south;
};

struct Cell {
  Flow now, next;
};

constexpr int cell_count = 1 << 20;
__device__ Cell cells[cell_count];

__global__ void reflect() {
  Cell& cell = cells[thread_index()];
  const Flow flow = cell.now;
  cell.next = {flow.west, flow.east, flow.south, flow.north};
}

struct Ball {
  float x, y, z, radius, red, green, blue, shine;
};

struct Lamp {
  float x, y, z, power, angle;
};

struct Scene {
  int count;
  Lamp* lamps;
  Ball* balls;
};

__global__ void grow_balls(const Scene* scene) { scene->balls[thread_index()].radius *= 2; }

struct Spring {
  double length, stiffness, damping, force;
};

__constant__ Spring* springs;

__global__ void stiffen() {
  Spring& spring = springs[thread_index()];
  spring.stiffness *= 2;
}

// A table of two rows, as the math library's sine has.
__device__ double gains[2][8];

__global__ void amplify(const int* bands, double* out) {
  const int i = thread_index();
  const double* row = gains[bands[i] % 2];
  double sum = 0;
  for (int k = 0; k < 8; ++k) sum = sum * i + row[k];
  out[i] = sum;
}

__global__ void take_sines(const int* angles, double* out) {
  const int i = thread_index();
  out[i] = sin(static_cast<double>(angles[i] % 100));
}

// The sums may overlap the stars, so each round loads the thread's own star and its sums again.
struct Star {
  float x, y, mass, age, heat;
};

__global__ void attract(const Star* stars, float* pull_x, float* pull_y, int count) {
  const int i = thread_index();
  for (int j = 0; j < count; ++j) {
    const float dx = stars[j].x - stars[i].x, dy = stars[j].y - stars[i].y;
    pull_x[i] += dx * stars[j].mass;
    pull_y[i] += dy * stars[j].mass;
  }
}

__global__ void attract_fixed(const Star* stars, float* pull_x, float* pull_y, int count) {
  const int i = thread_index();
  const float x = stars[i].x, y = stars[i].y;
  float sum_x = pull_x[i], sum_y = pull_y[i];
  for (int j = 0; j < count; ++j) {
    sum_x += (stars[j].x - x) * stars[j].mass;
    sum_y += (stars[j].y - y) * stars[j].mass;
  }
  pull_x[i] = sum_x;
  pull_y[i] = sum_y;
}

// Every access is coalesced, but the sum is stored in each round.
__global__ void product(const float* a, const float* b, float* c, int n) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  for (int k = 0; k < n; ++k) c[row * n + column] += a[row * n + k] * b[k * n + column];
}

__global__ void product_fixed(const float* a, const float* b, float* c, int n) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = c[row * n + column];
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

// Scratch from the device's heap.
__device__ __forceinline__ unsigned stirred(unsigned* state, int length) {
  for (int k = 0; k < length; ++k) state[k] = thread_index() + k;
  unsigned hash = 0;
  for (int round = 0; round < 100; ++round) {
    for (int k = 0; k < length; ++k) hash = hash * 33 + state[k];
    state[round % length] ^= hash;
  }
  return hash;
}

__global__ void stir(unsigned* out, int length) {
  auto* state = new unsigned[length];
  out[thread_index()] = stirred(state, length);
  delete[] state;
}

__global__ void stir_fixed(unsigned* out, int length) {
  unsigned state[8];
  out[thread_index()] = stirred(state, length);
}

// Managed memory that the host touches between launches, and some that stays on the GPU.
__global__ void count_hits(const int* values, int* hits) { atomicAdd(hits, values[threadIdx.x] % 2); }

__global__ void count_hits_fixed(const int* values, int* hits) { atomicAdd(hits, values[threadIdx.x] % 2); }

__managed__ int has_changed;

__global__ void flag_changes(const int* values) {
  if (values[thread_index()] % 64 == 0) has_changed = 1;
}

__global__ void double_all(float* values) { values[thread_index()] *= 2; }

__global__ void double_all_fixed(float* values) { values[thread_index()] *= 2; }

__global__ void resident_balls(Ball* balls) { balls[thread_index()].radius *= 2; }

// A reference picks one of several local arrays.
struct Choices {
  int is_centred[3][2];
};

__device__ __forceinline__ void fill_taps(double* taps, double offset) {
  for (int k = 0; k < 4; ++k) taps[k] = (k - offset) * (k - offset);
}

__global__ void resample(const float* in, float* out, int count, Choices choices) {
  const int i = thread_index();
  double x_centred[4], x_edge[4], y_centred[4], y_edge[4];
  fill_taps(x_centred, in[i]);
  fill_taps(x_edge, in[i] + 0.5);
  fill_taps(y_centred, in[count + i]);
  fill_taps(y_edge, in[count + i] + 0.5);
  for (int channel = 0; channel < 3; ++channel) {
    const double (&x_taps)[4] = choices.is_centred[channel][0] != 0 ? x_centred : x_edge;
    const double (&y_taps)[4] = choices.is_centred[channel][1] != 0 ? y_centred : y_edge;
    double sum = 0;
    for (int k = 0; k < 16; ++k) sum += x_taps[k % 4] * y_taps[k / 4] * in[channel * 16 + k];
    out[channel * count + i] = static_cast<float>(sum);
  }
}

// A scatter whose permutation is its own inverse, and three gathers through one index.
constexpr int reversed_bits = 23;

__global__ void reverse_bits(const float* in, double* out) {
  const unsigned i = thread_index();
  out[__brev(i) >> (32 - reversed_bits)] = in[i];
}

__global__ void reverse_bits_fixed(const float* in, double* out) {
  const unsigned i = thread_index();
  out[i] = in[__brev(i) >> (32 - reversed_bits)];
}

constexpr int atoms = 1 << 16, neighbours = 80;

__global__ void fill_neighbours(int* lists) {
  const int i = thread_index();
  lists[i] = (i + mixed(i) % 3000) % atoms;
}

__global__ void sum_distances(const int* lists, const float* xs, const float* ys, const float* zs,
                              float* out) {
  const int i = thread_index();
  float sum = 0;
  for (int k = 0; k < neighbours; ++k) {
    const int other = lists[k * atoms + i];
    sum += fabsf(xs[other]) + fabsf(ys[other]) + fabsf(zs[other]);
  }
  out[i] = sum;
}

__global__ void sum_distances_fixed(const int* lists, const float4* points, float* out) {
  const int i = thread_index();
  float sum = 0;
  for (int k = 0; k < neighbours; ++k) {
    const float4 point = points[lists[k * atoms + i]];
    sum += fabsf(point.x) + fabsf(point.y) + fabsf(point.z);
  }
  out[i] = sum;
}

// A flat index whose quotient and remainder are the wrong way round.
template <bool IsFixed>
__device__ void blur_pixel(const float* in, float* out, int width, int height) {
  const int pixel = blockIdx.x * blockDim.x + threadIdx.x;
  const int x = IsFixed ? pixel % width : pixel / height;
  const int y = IsFixed ? pixel / width : pixel % height;
  float sum = 0;
  for (int v = max(y - 2, 0); v <= min(y + 2, height - 1); ++v) {
    for (int u = max(x - 2, 0); u <= min(x + 2, width - 1); ++u) sum += in[v * width + u];
  }
  out[y * width + x] = sum;
}

__global__ void blur(const float* in, float* out, int width, int height) {
  blur_pixel<false>(in, out, width, height);
}

__global__ void blur_fixed(const float* in, float* out, int width, int height) {
  blur_pixel<true>(in, out, width, height);
}

// In blocks of 20 x 20, most warps straddle two rows.
__device__ void shift_planes(const float* in, float* out, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width - 2 || y >= height) return;
  for (int plane = 0; plane < 8; ++plane)
    out[(plane * height + y) * width + x + plane % 3] = in[(plane * height + y) * width + x];
}

__global__ void stream(const float* in, float* out, int width, int height) {
  shift_planes(in, out, width, height);
}

__global__ void stream_fixed(const float* in, float* out, int width, int height) {
  shift_planes(in, out, width, height);
}

// One kernel reads a small table across its rows, and another updates it along them.
__global__ void match(const float* samples, const float* centres, float* out, int length) {
  float sum = 0;
  for (int k = 0; k < length; ++k)
    sum += samples[blockIdx.x * length + k] * centres[threadIdx.x * length + k];
  out[thread_index()] = sum;
}

__global__ void move_centres(float* centres) {
  atomicAdd(&centres[blockIdx.x % 32 * 32 + threadIdx.x], 1.0F);
}

struct Brighten {
  Plane plane;

  __device__ void operator()(int i) const { plane(i / plane.width, i % plane.width) += 1; }
};

__host__ __device__ inline int slot_of(int cell, int species) { return cell * 6 + species; }

void run_lambdas(float* values, float* rates) {
  constexpr int side = 2048;
  const Plane plane{values, side};
  parallel_for(side * side, [=] __device__(int i) { plane(i % side, i / side) = 1; });
  parallel_for(side * side, [=] __host__ __device__(int i) {
    plane(i / side, i % side) *= 2;  // down the columns
  });
  cells_kernel<<<1024, 256>>>(
      [=] __device__(int x, int y) {
        values[y * side + x] += 3;  // behind two calls
      },
      side, side * side);
  parallel_for(side * side, Brighten{plane});
  parallel_for(side * side / 4, [=] __device__(int cell) {
    const float heat = values[slot_of(cell, 5)];
    for (int species = 0; species < 5; ++species)
      rates[slot_of(cell, species)] = heat * values[slot_of(cell, species)];
  });
}

__global__ void fill_mixed(int* values) {
  values[thread_index()] = static_cast<int>(mixed(thread_index()) / 2);
}

template <class T>
T* zeros(size_t count) {
  T* values = nullptr;
  cudaMalloc(&values, count * sizeof(T));
  cudaMemset(values, 0, count * sizeof(T));
  return values;
}

template <class T>
T* managed(size_t count) {
  T* values = nullptr;
  cudaMallocManaged(&values, count * sizeof(T));
  return values;
}

void run_managed(const int* numbers) {
  constexpr int count = 1 << 22;
  int* hits = managed<int>(1);
  int* hits_on_device = zeros<int>(1);
  float* values = managed<float>(count);
  float* prefetched = managed<float>(count);
  Ball* balls = managed<Ball>(count);
  const cudaMemLocation gpu{cudaMemLocationTypeDevice, 0};
  cudaMemPrefetchAsync(balls, count * sizeof(Ball), gpu, 0);
  for (int round = 0; round < 8; ++round) {
    *hits = 0;
    has_changed = 0;
    for (int i = 0; i < count; i += 1024) values[i] = prefetched[i] = 1;
    cudaMemPrefetchAsync(prefetched, count * sizeof(float), gpu, 0);
    count_hits<<<1, 128>>>(numbers, hits);
    count_hits_fixed<<<1, 128>>>(numbers, hits_on_device);
    flag_changes<<<64, 256>>>(numbers);
    double_all<<<count / 256, 256>>>(values);
    double_all_fixed<<<count / 256, 256>>>(prefetched);
    resident_balls<<<count / 256, 256>>>(balls);
    cudaDeviceSynchronize();
  }
}

int main() {
  constexpr int count = 1 << 22, large = 1 << 25;
  auto *in = zeros<float>(large), *out = zeros<float>(large);
  int *numbers = zeros<int>(count), *first_knots = zeros<int>(bins * curves),
      *lists = zeros<int>(atoms * neighbours);
  auto* knots = zeros<Knot>(bins);
  auto* centres = zeros<float>(1024);
  auto* stars = zeros<Star>(16896);
  fill_mixed<<<count / 256, 256>>>(numbers);
  fill_bins<<<bins * curves / 256 + 1, 256>>>(first_knots);
  fill_neighbours<<<atoms * neighbours / 256, 256>>>(lists);
  const Scene scene{count, zeros<Lamp>(16), zeros<Ball>(count)};
  auto* scene_on_device = zeros<Scene>(1);
  cudaMemcpy(scene_on_device, &scene, sizeof scene, cudaMemcpyHostToDevice);
  const Spring* all_springs = zeros<Spring>(count);
  cudaMemcpyToSymbol(springs, &all_springs, sizeof all_springs);

  const auto repeat = [](const auto& launch) {
    for (int round = 0; round < 4; ++round) launch();
  };
  const auto* tiles = reinterpret_cast<const uint4*>(in);
  auto* doubles = reinterpret_cast<double*>(out);
  auto* words = reinterpret_cast<unsigned*>(out);
  repeat([&] { fragments<<<2048, 128, 128 * 128>>>(tiles, tiles, numbers + count / 2, 16); });
  repeat([&] { fragments_fixed<<<2048, 128, 128 * 144>>>(tiles, tiles, numbers + count / 2, 16); });
  repeat([&] { interpolate<<<8192, 256>>>(knots, first_knots, out); });
  repeat([&] { interpolate_fixed<<<8192, 256>>>(reinterpret_cast<AlignedKnot*>(knots), first_knots, out); });
  repeat([&] {
    scale_rows<<<12288, 256>>>(reinterpret_cast<__half*>(in), reinterpret_cast<std::int8_t*>(out), 4096);
  });
  repeat([&] {
    scale_rows_fixed<<<12288, 256>>>(reinterpret_cast<Eight<__half>*>(in),
                                     reinterpret_cast<Eight<std::int8_t>*>(out), 4096);
  });
  repeat([&] { reflect<<<cell_count / 256, 256>>>(); });
  repeat([&] { grow_balls<<<count / 256, 256>>>(scene_on_device); });
  repeat([&] { stiffen<<<count / 256, 256>>>(); });
  repeat([&] { amplify<<<count / 512, 256>>>(numbers, doubles); });
  repeat([&] { take_sines<<<count / 512, 256>>>(numbers, doubles); });
  repeat([&] { attract<<<132, 128>>>(stars, out, out + count, 2048); });
  repeat([&] { attract_fixed<<<132, 128>>>(stars, out, out + count, 2048); });
  repeat([&] { product<<<dim3(16, 64), dim3(32, 8)>>>(in, in + count, out, 512); });
  repeat([&] { product_fixed<<<dim3(16, 64), dim3(32, 8)>>>(in, in + count, out, 512); });
  repeat([&] { resample<<<count / 256, 256>>>(in, out, count, {{{0, 1}, {1, 0}, {1, 1}}}); });
  repeat([&] { reverse_bits<<<(1 << reversed_bits) / 256, 256>>>(in, doubles); });
  repeat([&] { reverse_bits_fixed<<<(1 << reversed_bits) / 256, 256>>>(in, doubles); });
  repeat([&] { sum_distances<<<atoms / 128, 128>>>(lists, in, in + atoms, in + 2 * atoms, out); });
  repeat([&] { sum_distances_fixed<<<atoms / 128, 128>>>(lists, reinterpret_cast<float4*>(in), out); });
  repeat([&] { blur<<<count / 256, 256>>>(in, out, 2048, 2048); });
  repeat([&] { blur_fixed<<<count / 256, 256>>>(in, out, 2048, 2048); });
  repeat([&] { stream<<<dim3(52, 24), dim3(20, 20)>>>(in, out, 1024, 480); });
  repeat([&] { stream_fixed<<<dim3(32, 60), dim3(32, 8)>>>(in, out, 1024, 480); });
  repeat([&] { move_centres<<<32768, 32>>>(centres); });
  repeat([&] { match<<<32768, 32>>>(in, centres, out, 32); });
  repeat([&] { run_lambdas(in, out); });
  repeat([&] { stir<<<66, 256>>>(words, 7); });
  repeat([&] { stir_fixed<<<66, 256>>>(words, 7); });
  run_managed(numbers);
  const cudaError_t status = cudaDeviceSynchronize();
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
