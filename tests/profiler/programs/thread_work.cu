// Kernels whose accesses coalesce, but whose threads have too little work, too much, or the wrong kind.
// Each NAME_fixed has the edit that NAME is to be advised, made as the steps say.

#include <curand_kernel.h>

#include <cstdio>

#include "causes/support.cuh"

// A light stencil, with a thread for each cell.
__device__ void diffuse_cell(const float* in, float* out, int x, int y, int side) {
  if (x < 1 || y < 1 || x >= side - 1 || y >= side - 1) return;
  const int i = y * side + x;
  out[i] = in[i] + 0.2F * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side] - 4 * in[i]);
}

__global__ void diffuse(const float* in, float* out, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  diffuse_cell(in, out, x, y, side);
}

__global__ void diffuse_fixed(const float* __restrict__ in, float* __restrict__ out, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
#pragma unroll
  for (int k = 0; k < 4; ++k) diffuse_cell(in, out, x, 4 * y + k, side);
}

// A window of bytes, each of which is clamped to the image.
template <bool IsInside>
__device__ void blur_pixel(const unsigned char* in, unsigned char* out, int x, int y, int side) {
  int sum = 0;
  for (int row = y - 2; row <= y + 2; ++row) {
    for (int column = x - 2; column <= x + 2; ++column)
      sum += in[IsInside ? row * side + column
                         : min(max(row, 0), side - 1) * side + min(max(column, 0), side - 1)];
  }
  out[y * side + x] = sum / 25;
}

__global__ void blur(const unsigned char* in, unsigned char* out, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  blur_pixel<false>(in, out, x, y, side);
}

__global__ void blur_fixed(const unsigned char* __restrict__ in, unsigned char* __restrict__ out, int side) {
  const int x = 4 * (blockIdx.x * blockDim.x + threadIdx.x), y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= 2 && y >= 2 && x + 6 <= side && y + 2 < side) {
#pragma unroll
    for (int k = 0; k < 4; ++k) blur_pixel<true>(in, out, x + k, y, side);
  } else {
    for (int k = 0; k < 4; ++k) blur_pixel<false>(in, out, x + k, y, side);
  }
}

// A thread for each cell that has enough to compute. The power is worked out once.
__global__ void ripple(const float* in, float* out, float width) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = in[i];
  for (int step = 0; step < 200; ++step) x = x * x * powf(width, 2) + 0.25F;
  out[i] = x;
}

__device__ float block_total(float value) {
  __shared__ float parts[256];
  parts[threadIdx.x] = value;
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) parts[threadIdx.x] += parts[threadIdx.x + half];
    __syncthreads();
  }
  return parts[0];
}

// A reduction with a thread for each element.
__global__ void total(const float* in, float* sums) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float sum = block_total(in[i]);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

__global__ void total_fixed(const float* in, float* sums, int count) {
  float sum = 0;
  for (int i = thread_index(); i < count; i += gridDim.x * blockDim.x) sum += in[i];
  sum = block_total(sum);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

// A block for each short row.
__device__ void centre_row(float* rows, int length) {
  float* row = rows + blockIdx.x * length;
  float sum = 0;
  for (int k = threadIdx.x; k < length; k += blockDim.x) sum += row[k];
  const float mean = block_total(sum) / length;
  for (int k = threadIdx.x; k < length; k += blockDim.x) row[k] -= mean;
}

__global__ void centre(float* rows, int length) { centre_row(rows, length); }

__global__ void centre_fixed(float* rows, int length) { centre_row(rows, length); }

// A tiled product in which a thread has `Rows` results.
template <int Rows>
__device__ void multiply_tiles(const float* a, const float* b, float* c, int n) {
  constexpr int apart = 16 / Rows;
  __shared__ float of_a[16][16], of_b[16][16];
  const int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
  float sums[Rows] = {};
  for (int start = 0; start < n; start += 16) {
    for (int r = 0; r < Rows; ++r) {
      of_a[y + apart * r][x] = a[(row + apart * r) * n + start + x];
      of_b[y + apart * r][x] = b[(start + y + apart * r) * n + column];
    }
    __syncthreads();
    for (int k = 0; k < 16; ++k) {
      for (int r = 0; r < Rows; ++r) sums[r] += of_a[y + apart * r][k] * of_b[k][x];
    }
    __syncthreads();
  }
  for (int r = 0; r < Rows; ++r) c[(row + apart * r) * n + column] = sums[r];
}

__global__ void product(const float* a, const float* b, float* c, int n) { multiply_tiles<1>(a, b, c, n); }

__global__ void product_fixed(const float* a, const float* b, float* c, int n) {
  multiply_tiles<4>(a, b, c, n);
}

// A block for each element, where a thread was meant.
__device__ void bump_element(float* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] += 1;
}

__global__ void bump(float* values, int count) { bump_element(values, count); }

__global__ void bump_fixed(float* values, int count) { bump_element(values, count); }

// The powers are in a function that makes no access.
__device__ float gap(float2 a, float2 b) { return sqrt(pow(a.x - b.x, 2) + pow(a.y - b.y, 2)); }

__global__ void nearest(const float2* points, float* out) {
  const float2 point = points[thread_index()];
  float best = INFINITY;
  for (int k = 0; k < 32; ++k) best = fminf(best, gap(point, points[k]));
  out[thread_index()] = best;
}

__global__ void nearest_fixed(const float2* points, float* out) {
  const float2 point = points[thread_index()];
  float best = INFINITY;
  for (int k = 0; k < 32; ++k) {
    const float x = point.x - points[k].x, y = point.y - points[k].y;
    best = fminf(best, sqrtf(x * x + y * y));
  }
  out[thread_index()] = best;
}

__global__ void sow(curandState* states) { curand_init(7, thread_index(), 0, &states[thread_index()]); }

__global__ void sow_fixed(curandState* states) {
  curand_init(7 + thread_index(), 0, 0, &states[thread_index()]);
}

// Few threads pass over all the others, a tile at a time.
__global__ void attract(const float* xs, float* forces, int count) {
  __shared__ float tile[256];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float x = xs[i];
  float force = 0;
  for (int start = 0; start < count; start += 256) {
    tile[threadIdx.x] = xs[start + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < 256; ++j) {
      const float apart = tile[j] - x;
      force += apart / sqrtf(apart * apart + 1);
    }
    __syncthreads();
  }
  forces[i] = force;
}

__global__ void attract_fixed(const float* xs, float* forces, int count) {
  const int i = thread_index() / 32, lane = threadIdx.x % 32;
  const float x = xs[i];
  float force = 0;
  for (int j = lane; j < count; j += 32) {
    const float apart = xs[j] - x;
    force += apart / sqrtf(apart * apart + 1);
  }
  for (int step = 16; step > 0; step /= 2) force += __shfl_xor_sync(~0U, force, step);
  if (lane == 0) forces[i] = force;
}

// Loops with no access: over a run of items, and over the grid.
__device__ void count_odd(int* counts, int items_per_thread) {
  int count = 0;
  for (int k = 0; k < items_per_thread; ++k) count += mixed(thread_index() * items_per_thread + k) % 2;
  counts[thread_index()] = count;
}

__global__ void tally(int* counts, int items_per_thread) { count_odd(counts, items_per_thread); }

__global__ void tally_fixed(int* counts, int items_per_thread) { count_odd(counts, items_per_thread); }

__device__ void add_strips(float* sums, int strips) {
  float sum = 0;
  for (int k = thread_index(); k < strips; k += gridDim.x * blockDim.x) sum += 1 / (1.0F + k);
  sums[thread_index()] = sum;
}

__global__ void integrate(float* sums, int strips) { add_strips(sums, strips); }

__global__ void integrate_fixed(float* sums, int strips) { add_strips(sums, strips); }

// Nearly all of the work lies in the middle of the picture.
__device__ void draw_point(int* picture, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const float2 c{3.0F * x / side - 2, 3.0F * y / side - 1.5F};
  float2 z{};
  int steps = 0;
  for (; steps < 1000 && z.x * z.x + z.y * z.y < 4; ++steps)
    z = {z.x * z.x - z.y * z.y + c.x, 2 * z.x * z.y + c.y};
  picture[y * side + x] = steps;
}

__global__ void fractal(int* picture, int side) { draw_point(picture, side); }

__global__ void fractal_fixed(int* picture, int side) { draw_point(picture, side); }

// A few of the many bins are hot, and neighbouring lanes often agree.
constexpr int bin_count = 4096;

__device__ int bin_of(int i, int k) {
  const float share = mixed(i / 6 * 16 + k) % 1000 * 0.001F;
  return static_cast<int>(share * share * share * share * 256) * 16 + k;
}

__global__ void vote(int* bins) {
  for (int k = 0; k < 16; ++k) atomicAdd(&bins[bin_of(thread_index(), k)], 1);
}

__global__ void vote_fixed(int* bins, int count) {
  __shared__ int own[bin_count];
  for (int k = threadIdx.x; k < bin_count; k += blockDim.x) own[k] = 0;
  __syncthreads();
  for (int i = thread_index(); i < count; i += gridDim.x * blockDim.x) {
    for (int k = 0; k < 16; ++k) atomicAdd(&own[bin_of(i, k)], 1);
  }
  __syncthreads();
  for (int k = threadIdx.x; k < bin_count; k += blockDim.x) atomicAdd(&bins[k], own[k]);
}

// A block fills a table of its own, one diagonal after another.
template <bool ByDiagonals>
__device__ void fill_table(int* tables, int side) {
  int* table = tables + size_t{blockIdx.x} * 2 * side * side;
  const auto at = [=](int i, int j) { return ByDiagonals ? (i + j) * side + j : i * side + j; };
  for (int diagonal = 2; diagonal < 2 * side - 1; ++diagonal) {
    const int j = threadIdx.x, i = diagonal - j;
    if (j > 0 && i > 0 && i < side)
      table[at(i, j)] = max(table[at(i - 1, j - 1)] + 1, max(table[at(i - 1, j)], table[at(i, j - 1)]));
    __syncthreads();
  }
}

__global__ void match(int* tables, int side) { fill_table<false>(tables, side); }

__global__ void match_fixed(int* tables, int side) { fill_table<true>(tables, side); }

int main() {
  constexpr int side = 2048, count = side * side;
  auto *in = zeros<float>(count), *out = zeros<float>(count);
  auto *pixels = zeros<unsigned char>(count), *blurred = zeros<unsigned char>(count);
  auto* points = zeros<float2>(count / 8);
  auto *numbers = zeros<int>(count), *tables = zeros<int>(264 * 2 * 256 * 256);
  auto* states = zeros<curandState>(1 << 16);
  const auto repeat = [](const auto& launch) {
    for (int round = 0; round < 4; ++round) launch();
  };
  repeat([&] { diffuse<<<dim3(128, 128), dim3(16, 16)>>>(in, out, side); });
  repeat([&] { diffuse_fixed<<<dim3(64, 64), dim3(32, 8)>>>(in, out, side); });
  repeat([&] { blur<<<dim3(128, 128), dim3(16, 16)>>>(pixels, blurred, side); });
  repeat([&] { blur_fixed<<<dim3(16, 256), dim3(32, 8)>>>(pixels, blurred, side); });
  repeat([&] { ripple<<<count / 256, 256>>>(in, out, 0.5F); });
  repeat([&] { total<<<count / 256, 256>>>(in, out); });
  repeat([&] { total_fixed<<<count / 2048, 256>>>(in, out, count); });
  repeat([&] { centre<<<count / 256, 256>>>(out, 256); });
  repeat([&] { centre_fixed<<<count / 256, 64>>>(out, 256); });
  repeat([&] { product<<<dim3(64, 64), dim3(16, 16)>>>(in, in + count / 2, out, 1024); });
  repeat([&] { product_fixed<<<dim3(64, 64), dim3(16, 4)>>>(in, in + count / 2, out, 1024); });
  repeat([&] { bump<<<1 << 16, 256>>>(out, 1 << 16); });
  repeat([&] { bump_fixed<<<1 << 8, 256>>>(out, 1 << 16); });
  cudaMemset(points, 0x3e, count / 16 * sizeof(float2));
  repeat([&] { nearest<<<count / 2048, 256>>>(points, out); });
  repeat([&] { nearest_fixed<<<count / 2048, 256>>>(points, out); });
  repeat([&] { sow<<<256, 256>>>(states); });
  repeat([&] { sow_fixed<<<256, 256>>>(states); });
  repeat([&] { attract<<<32, 256>>>(in, out, 8192); });
  repeat([&] { attract_fixed<<<1024, 256>>>(in, out, 8192); });
  repeat([&] { tally<<<33, 256>>>(numbers, 8192); });
  repeat([&] { tally_fixed<<<1056, 256>>>(numbers, 256); });
  repeat([&] { integrate<<<132, 256>>>(out, 1 << 26); });
  repeat([&] { integrate_fixed<<<1056, 256>>>(out, 1 << 26); });
  repeat([&] { fractal<<<dim3(16, 16), dim3(32, 32)>>>(numbers, 512); });
  repeat([&] { fractal_fixed<<<dim3(16, 256), dim3(32, 2)>>>(numbers, 512); });
  repeat([&] { vote<<<2048, 256>>>(numbers); });
  repeat([&] { vote_fixed<<<396, 256>>>(numbers, 2048 * 256); });
  repeat([&] { match<<<264, 256>>>(tables, 256); });
  repeat([&] { match_fixed<<<264, 256>>>(tables, 256); });
  const cudaError_t status = cudaDeviceSynchronize();
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
