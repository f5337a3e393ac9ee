// Kernels whose accesses are in order, and whose loops still take longer than they need.
// Each NAME_fixed has the edit that NAME is to be advised. The others only resemble such kernels.

#include <cstdio>

#include "causes/support.cuh"

constexpr int side = 1024;

__global__ void sharpen(const float* in, const float* mask, float* out, int size) {
  const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int a = 0; a < size; ++a) {
    for (int b = 0; b < size; ++b) sum += in[(y + a) * side + min(x + b, side - 1)] * mask[a * size + b];
  }
  out[y * side + x] = sum;
}

template <int Size>
__global__ void sharpen_fixed(const float* in, const float* mask, float* out) {
  const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int a = 0; a < Size; ++a) {
    for (int b = 0; b < Size; ++b) sum += in[(y + a) * side + min(x + b, side - 1)] * mask[a * Size + b];
  }
  out[y * side + x] = sum;
}

__global__ void swing(float* out, int steps) {
  float angle = thread_index() * 1e-5f;
  for (int k = 0; k < steps; ++k) angle += sinf(angle) / (2 + expf(-angle));
  out[thread_index()] = angle;
}

__global__ void swing_fixed(float* out, int steps) {
  float angle = thread_index() * 1e-5f;
  for (int k = 0; k < steps; ++k) angle += __fdividef(__sinf(angle), 2 + __expf(-angle));
  out[thread_index()] = angle;
}

__global__ void settle(float* out, int steps) {
  float level = thread_index();
  for (int k = 0; k < steps; ++k) level = 0.5 * level + 1.5;
  out[thread_index()] = level;
}

__global__ void settle_fixed(float* out, int steps) {
  float level = thread_index();
  for (int k = 0; k < steps; ++k) level = 0.5f * level + 1.5f;
  out[thread_index()] = level;
}

__device__ float block_sum(float value) {
  __shared__ float parts[1024];
  const unsigned t = threadIdx.x;
  parts[t] = value;
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) parts[t] += parts[t + half];
    __syncthreads();
  }
  return parts[0];
}

__global__ void compare(const float* in, float* out) {
  const float sum = block_sum(in[blockIdx.x * 256 + threadIdx.x] * in[blockIdx.y * 256 + threadIdx.x]);
  if (threadIdx.x == 0) out[blockIdx.y * gridDim.x + blockIdx.x] = sum;
}

__global__ void compare_fixed(const float* in, float* out) {
  __shared__ float parts[8];
  float sum = in[blockIdx.x * 256 + threadIdx.x] * in[blockIdx.y * 256 + threadIdx.x];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  sum = threadIdx.x < 8 ? parts[threadIdx.x] : 0;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (threadIdx.x == 0) out[blockIdx.y * gridDim.x + blockIdx.x] = sum;
}

// Every element of a butterfly is a result.
__global__ void butterfly(float* values) {
  __shared__ float row[512];
  for (int k = threadIdx.x; k < 512; k += 256) row[k] = values[blockIdx.x * 512 + k];
  for (unsigned span = 256; span > 0; span /= 2) {
    __syncthreads();
    const unsigned at = 2 * threadIdx.x - (threadIdx.x & (span - 1));
    const float other = row[at + span];
    row[at + span] = row[at] - other;
    row[at] += other;
  }
  __syncthreads();
  for (int k = threadIdx.x; k < 512; k += 256) values[blockIdx.x * 512 + k] = row[k];
}

__device__ void sum_row(const float* in, float* out, int columns) {
  float sum = 0;
  for (int k = threadIdx.x; k < columns; k += blockDim.x) sum += in[blockIdx.x * columns + k];
  sum = block_sum(sum);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

__global__ void long_rows(const float* in, float* out, int columns) { sum_row(in, out, columns); }
__global__ void long_rows_fixed(const float* in, float* out, int columns) { sum_row(in, out, columns); }

__global__ void smooth(const float* in, float* out, int steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float level = 0;
  for (int k = 0; k < steps; ++k) {
    level = 0.9f * level + in[k * side + i];
    out[k * side + i] = level;
  }
}

__global__ void smooth_fixed(const float* in, float* out, int steps) {
  const int i = thread_index();
  float level = 0;
  for (int k = 0; k < steps; k += 8) {
    float next[8];
    for (int r = 0; r < 8; ++r) next[r] = in[(k + r) * side + i];
    for (int r = 0; r < 8; ++r) out[(k + r) * side + i] = level = 0.9f * level + next[r];
  }
}

__global__ void nearest(const float* xs, const float* ys, float* out, int sites) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float best = 1e30f;
  for (int k = 0; k < sites; ++k) best = fminf(best, fabsf(xs[k] - xs[i]) + fabsf(ys[k] - ys[i]));
  out[i] = best;
}

__global__ void nearest_fixed(const float* xs, const float* ys, float* out, int sites) {
  const int i = blockIdx.x * 4 * blockDim.x + threadIdx.x;
  float best[4] = {1e30f, 1e30f, 1e30f, 1e30f};
  for (int k = 0; k < sites; ++k) {
    for (int r = 0; r < 4; ++r)
      best[r] = fminf(best[r], fabsf(xs[k] - xs[i + 256 * r]) + fabsf(ys[k] - ys[i + 256 * r]));
  }
  for (int r = 0; r < 4; ++r) out[i + 256 * r] = best[r];
}

// The items lie in no order, and `members` lists them cell by cell.
constexpr int items = 1 << 18, cell_items = 64;

__global__ void fill_cells(int* members, int* starts) {
  const int place = thread_index(), item = place * 40503U % items;
  members[place] = item;
  starts[item] = place / cell_items * cell_items;
}

__device__ void feel(int i, const float* xs, const int* members, const int* starts, float* out) {
  const float own = xs[i];
  float force = 0;
  for (int k = starts[i]; k < starts[i] + cell_items; ++k) {
    const int j = members[k];
    force += xs[j] - own;
  }
  out[i] = force;
}

__global__ void attract(const float* xs, const int* members, const int* starts, float* out) {
  feel(blockIdx.x * blockDim.x + threadIdx.x, xs, members, starts, out);
}

__global__ void attract_fixed(const float* xs, const int* members, const int* starts, float* out) {
  feel(members[thread_index()], xs, members, starts, out);
}

// The data decides where its stack is written.
__global__ void descend(unsigned* out) {
  unsigned stack[64], top = 0, node = thread_index();
  for (int visit = 0; visit < 100; ++visit) {
    node = mixed(node + visit);
    if (top == 0 || (top < 64 && node % 3 != 0))
      stack[top++] = node;
    else
      node += stack[--top];
  }
  out[thread_index()] = node;
}

// Each update needs the count that it finds.
__global__ void enlist(int* counts, int* lists) {
  const int bin = mixed(thread_index()) % 256;
  const int slot = atomicAdd(&counts[bin], 1);
  lists[thread_index()] = slot;
}

int main() {
  constexpr int count = 1 << 21;
  auto *in = zeros<float>(count), *out = zeros<float>(count), *xs = zeros<float>(items);
  auto *members = zeros<int>(items), *starts = zeros<int>(items), *lists = zeros<int>(count);
  const auto repeat = [](const auto& launch) {
    for (int round = 0; round < 20; ++round) launch();
  };
  const dim3 tiles(side / 32, side / 8), tile(32, 8);
  fill_cells<<<items / 256, 256>>>(members, starts);
  repeat([&] { sharpen<<<tiles, tile>>>(in, xs, out, 5); });
  repeat([&] { sharpen_fixed<5><<<tiles, tile>>>(in, xs, out); });
  repeat([&] { swing<<<1024, 256>>>(out, 100); });
  repeat([&] { swing_fixed<<<1024, 256>>>(out, 100); });
  repeat([&] { settle<<<1024, 256>>>(out, 200); });
  repeat([&] { settle_fixed<<<1024, 256>>>(out, 200); });
  repeat([&] { compare<<<dim3(128, 128), 256>>>(in, out); });
  repeat([&] { compare_fixed<<<dim3(128, 128), 256>>>(in, out); });
  repeat([&] { butterfly<<<4096, 256>>>(out); });
  repeat([&] { long_rows<<<16, 128>>>(in, out, 1 << 16); });
  repeat([&] { long_rows_fixed<<<16, 1024>>>(in, out, 1 << 16); });
  repeat([&] { smooth<<<side / 128, 128>>>(in, out, 512); });
  repeat([&] { smooth_fixed<<<side / 128, 128>>>(in, out, 512); });
  repeat([&] { nearest<<<4096, 256>>>(in, in + count / 2, out, 128); });
  repeat([&] { nearest_fixed<<<1024, 256>>>(in, in + count / 2, out, 128); });
  repeat([&] { attract<<<items / 256, 256>>>(xs, members, starts, out); });
  repeat([&] { attract_fixed<<<items / 256, 256>>>(xs, members, starts, out); });
  repeat([&] { descend<<<1024, 256>>>(reinterpret_cast<unsigned*>(lists)); });
  repeat([&] { enlist<<<count / 256, 256>>>(starts, lists); });
  const cudaError_t status = cudaDeviceSynchronize();
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
