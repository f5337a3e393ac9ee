// Kernels that waste few sectors, but leave lanes or SMs idle, or load the same data many times over.
// Each NAME_fixed has the edit that NAME is to be advised.

#include <cstdio>

#include "causes/support.cuh"

// A block for each element, with one thread in it.
__global__ void scale(const float* in, float* out) { out[blockIdx.x] = 2 * in[blockIdx.x]; }

__global__ void scale_fixed(const float* in, float* out) { out[thread_index()] = 2 * in[thread_index()]; }

// Blocks of 4 x 4 fill half a warp.
__device__ void relax_cell(const float* in, float* out, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (y == 0 || y >= side - 1 || x >= side) return;
  out[y * side + x] = in[(y - 1) * side + x] + in[(y + 1) * side + x];
}

__global__ void relax(const float* in, float* out, int side) { relax_cell(in, out, side); }

__global__ void relax_fixed(const float* in, float* out, int side) { relax_cell(in, out, side); }

// Four blocks of 1,024 threads, each of which follows a recurrence.
__device__ void follow_orbit(const float* starts, float* out, int steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = starts[i], y = 0;
  for (int step = 0; step < steps; ++step) {
    y = sinf(x + y);
    x = x * 0.5F + cosf(y);
  }
  out[i] = x;
}

__global__ void orbit(const float* starts, float* out, int steps) { follow_orbit(starts, out, steps); }

__global__ void orbit_fixed(const float* starts, float* out, int steps) { follow_orbit(starts, out, steps); }

// One thread passes over the whole array.
__global__ void find_peak(const int* values, int* peak, int count) {
  int best = 0;
  for (int i = 0; i < count; ++i) best = max(best, values[i]);
  *peak = best;
}

__global__ void find_peak_fixed(const int* values, int* peak, int count) {
  int best = 0;
  for (int i = thread_index(); i < count; i += gridDim.x * blockDim.x) best = max(best, values[i]);
  atomicMax(peak, best);
}

// One block does.
__global__ void add(const float* in, float* out, int count) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) out[i] += in[i];
}

__global__ void add_fixed(const float* in, float* out, int count) {
  for (int i = thread_index(); i < count; i += gridDim.x * blockDim.x) out[i] += in[i];
}

// A grid-stride loop in a grid of eight blocks.
__device__ void square_all(const float* in, float* out, int count) {
  const int stride = gridDim.x * blockDim.x;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride) out[i] = in[i] * in[i] + 1;
}

__global__ void square(const float* in, float* out, int count) { square_all(in, out, count); }

__global__ void square_fixed(const float* in, float* out, int count) { square_all(in, out, count); }

// A few thousand threads, each of which passes over all the others.
__global__ void pull(const float* xs, float* forces, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float x = xs[i];
  float force = 0;
  for (int j = 0; j < count; ++j) {
    const float apart = xs[j] - x;
    force += apart / sqrtf(apart * apart + 1);
  }
  forces[i] = force;
}

__device__ float warp_sum(float value) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0U, value, step);
  return value;
}

__global__ void pull_fixed(const float* xs, float* forces, int count) {
  const int i = thread_index() / 32, lane = threadIdx.x % 32;
  const float x = xs[i];
  float force = 0;
  for (int j = lane; j < count; j += 32) {
    const float apart = xs[j] - x;
    force += apart / sqrtf(apart * apart + 1);
  }
  force = warp_sum(force);
  if (lane == 0) forces[i] = force;
}

// A thread for each of a few columns, whose accesses are coalesced.
__global__ void sum_columns(const float* table, float* sums, int rows, int columns) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int row = 0; row < rows; ++row) sum += table[row * columns + column];
  sums[column] = sum / rows;
}

__global__ void sum_columns_fixed(const float* table, float* sums, int rows, int columns) {
  const int column = thread_index() / 32, lane = threadIdx.x % 32;
  float sum = 0;
  for (int row = lane; row < rows; row += 32) sum += table[row * columns + column];
  sum = warp_sum(sum);
  if (lane == 0) sums[column] = sum / rows;
}

// Loops that cannot be shared out: each iteration needs the one before, or the block's barrier.
__global__ void smooth(const float* in, float* out, int count) {
  float level = 0;
  for (int i = 0; i < count; ++i) {
    level = 0.9F * level + in[i];
    out[i] = level;
  }
}

__global__ void running_total(const float* in, float* out, int count) {
  float total = 0;
  for (int i = 0; i < count; ++i) {
    total += in[i];
    out[i] = total;
  }
}

__global__ void sweep(float* rows, int count) {
  for (int row = 1; row < count; ++row) {
    rows[row * 1024 + threadIdx.x] += rows[(row - 1) * 1024 + (threadIdx.x + 1) % 1024];
    __syncthreads();
  }
}

// Every row and column of a block loads the same values.
__global__ void multiply(const float* a, const float* b, float* c, int n) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

__global__ void multiply_fixed(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[16][16], b_tile[16][16];
  const int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

// Indices that follow no regular step, but come from the thread's own number.
__global__ void fold(const float* in, float* out) {
  const unsigned i = thread_index();
  out[i] = in[mixed(i) % (1U << 24U)];
}

// Structs in an array inside a struct, each with an array of structs.
struct Corner {
  float x, y;
};

struct Polygon {
  Corner corners[24];
  float area;
};

constexpr int polygon_count = 1 << 17;

struct Drawing {
  Polygon polygons[polygon_count];
};

__global__ void shift_corners(Drawing* drawing, int corner) {
  Polygon& polygon = drawing->polygons[blockIdx.x * blockDim.x + threadIdx.x];
  polygon.corners[corner].x += polygon.area;
}

int main() {
  constexpr int count = 1 << 20;
  auto *in = zeros<float>(16 * count), *out = zeros<float>(16 * count);
  auto *values = zeros<int>(count), *peak = zeros<int>(1);
  auto* drawing = zeros<Drawing>(1);
  const auto repeat = [](const auto& launch) {
    for (int round = 0; round < 4; ++round) launch();
  };
  repeat([&] { scale<<<count / 4, 1>>>(in, out); });
  repeat([&] { scale_fixed<<<count / 1024, 256>>>(in, out); });
  repeat([&] { relax<<<dim3(512, 512), dim3(4, 4)>>>(in, out, 2048); });
  repeat([&] { relax_fixed<<<dim3(64, 256), dim3(32, 8)>>>(in, out, 2048); });
  repeat([&] { orbit<<<4, 1024>>>(in, out, 1000); });
  repeat([&] { orbit_fixed<<<128, 32>>>(in, out, 1000); });
  repeat([&] { find_peak<<<1, 1>>>(values, peak, count / 32); });
  repeat([&] { find_peak_fixed<<<128, 256>>>(values, peak, count / 32); });
  repeat([&] { add<<<1, 256>>>(in, out, count); });
  repeat([&] { add_fixed<<<1056, 256>>>(in, out, count); });
  repeat([&] { square<<<8, 256>>>(in, out, 4 * count); });
  repeat([&] { square_fixed<<<1056, 256>>>(in, out, 4 * count); });
  repeat([&] { pull<<<16, 256>>>(in, out, 4096); });
  repeat([&] { pull_fixed<<<16 * 32, 256>>>(in, out, 4096); });
  repeat([&] { sum_columns<<<1, 256>>>(in, out, 4096, 256); });
  repeat([&] { sum_columns_fixed<<<32, 256>>>(in, out, 4096, 256); });
  repeat([&] { smooth<<<1, 1>>>(in, out, 4096); });
  repeat([&] { running_total<<<1, 1>>>(in, out, 4096); });
  repeat([&] { sweep<<<1, 1024>>>(out, 512); });
  repeat([&] { multiply<<<dim3(64, 64), dim3(16, 16)>>>(in, in + count, out, 1024); });
  repeat([&] { multiply_fixed<<<dim3(64, 64), dim3(16, 16)>>>(in, in + count, out, 1024); });
  repeat([&] { fold<<<count / 64, 256>>>(in, out); });
  repeat([&] { shift_corners<<<polygon_count / 256, 256>>>(drawing, 3); });
  const cudaError_t status = cudaDeviceSynchronize();
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
