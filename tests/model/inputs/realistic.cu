// Kernels of everyday kinds, each launched once, for comparing the model with the address engine.
// Kernels named data_* have accesses that depend on loaded data. README.md says how to record it.
#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reverse.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

#include <cstdio>
#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#define INDEX int i = blockIdx.x * blockDim.x + threadIdx.x
#define PLANE int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y

struct Particle { float x, y, z, vx, vy, vz; };
struct __align__(16) Padded { float x, y, z; };
struct __align__(16) Mixed { double d; float f; short s; char a, b; };
struct Matrix { int rows, columns; size_t pitch; float* data; };
struct Su3 { double2 m[3][3]; };

__device__ char odd_sized[13];
__device__ float table[4096];
__constant__ float weights[9];

__global__ void saxpy(int n, float a, const float* x, float* y) { INDEX; if (i < n) y[i] += a * x[i]; }
__global__ void saxpy_grid_stride(int n, float a, const float* x, float* y) {
  for (INDEX; i < n; i += gridDim.x * blockDim.x) y[i] += a * x[i];
}
__global__ void copy_grid_stride_64(size_t n, const double2* __restrict__ in, double2* __restrict__ out) {
  for (size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x; i < n; i += size_t(gridDim.x) * blockDim.x) out[i] = in[i];
}
__global__ void copy_chunk_per_thread(const float* in, float* out) {
  INDEX;
  for (int k = 0; k < 8; ++k) out[i * 8 + k] = in[i * 8 + k];
}
__global__ void stencil_1d(const float* in, float* out, int n) {
  INDEX;
  if (i >= 2 && i < n - 2) out[i] = in[i - 2] + in[i - 1] + in[i] + in[i + 1] + in[i + 2];
}
__global__ void stencil_1d_halo(const float* in, float* out) {
  __shared__ float tile[256 + 6];
  INDEX + 8;
  tile[threadIdx.x + 3] = in[i];
  if (threadIdx.x < 3) { tile[threadIdx.x] = in[i - 3]; tile[threadIdx.x + 259] = in[i + 256]; }
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 7; ++k) sum += tile[threadIdx.x + k];
  out[i] = sum;
}
__global__ void stencil_2d(const float* in, float* out, int w, int h) {
  PLANE;
  if (x > 0 && y > 0 && x < w - 1 && y < h - 1)
    out[y * w + x] = in[y * w + x - 1] + in[y * w + x + 1] + in[(y - 1) * w + x] + in[(y + 1) * w + x];
}
__global__ void stencil_3d(const double* in, double* out, int n) {
  PLANE;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  for (int z = 1; z < n - 1; ++z) {
    size_t c = (size_t(z) * n + y) * n + x;
    out[c] = in[c - 1] + in[c + 1] + in[c - n] + in[c + n] + in[c - n * n] + in[c + n * n];
  }
}
__global__ void convolve_clamped(const unsigned char* in, unsigned char* out, int w, int h) {
  PLANE;
  if (x >= w || y >= h) return;
  float sum = 0;
  for (int j = -1; j <= 1; ++j)
    for (int k = -1; k <= 1; ++k) sum += weights[j * 3 + k + 4] * in[min(max(y + j, 0), h - 1) * w + min(max(x + k, 0), w - 1)];
  out[y * w + x] = sum;
}
__global__ void red_black(float* u, int n, int colour) {
  PLANE;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1 && (x + y) % 2 == colour)
    u[y * n + x] = (u[y * n + x - 1] + u[y * n + x + 1] + u[(y - 1) * n + x] + u[(y + 1) * n + x]) / 4;
}
__global__ void matmul_naive(const float* a, const float* b, float* c, int n) {
  PLANE;
  if (x >= n || y >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[y * n + k] * b[k * n + x];
  c[y * n + x] = sum;
}
__global__ void matmul_tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float ta[16][16], tb[16][16];
  PLANE;
  float sum = 0;
  for (int t = 0; t < n; t += 16) {
    ta[threadIdx.y][threadIdx.x] = y < n && t + threadIdx.x < n ? a[y * n + t + threadIdx.x] : 0;
    tb[threadIdx.y][threadIdx.x] = x < n && t + threadIdx.y < n ? b[(t + threadIdx.y) * n + x] : 0;
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += ta[threadIdx.y][k] * tb[k][threadIdx.x];
    __syncthreads();
  }
  if (x < n && y < n) c[y * n + x] = sum;
}
__global__ void matmul_register_tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float4 ta[64][4], tb[16][16];
  float sum[4][4] = {};
  const int t = threadIdx.x, row = blockIdx.y * 64, column = blockIdx.x * 64;
  for (int k0 = 0; k0 < n; k0 += 16) {
    ta[t / 4][t % 4] = reinterpret_cast<const float4*>(a + (row + t / 4) * n + k0)[t % 4];
    tb[t / 16][t % 16] = reinterpret_cast<const float4*>(b + (k0 + t / 16) * n + column)[t % 16];
    __syncthreads();
    for (int k = 0; k < 16; ++k)
      for (int r = 0; r < 4; ++r)
        for (int q = 0; q < 4; ++q) sum[r][q] += (&ta[t / 16 * 4 + r][0].x)[k] * (&tb[k][t % 16].x)[q];
    __syncthreads();
  }
  for (int r = 0; r < 4; ++r)
    for (int q = 0; q < 4; ++q) c[(row + t / 16 * 4 + r) * n + column + t % 16 * 4 + q] = sum[r][q];
}
__global__ void gemv_thread_per_row(const float* a, const float* v, float* out, int n) {
  INDEX;
  if (i >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[i * n + k] * v[k];
  out[i] = sum;
}
__global__ void gemv_warp_per_row(const float* a, const float* v, float* out, int n) {
  INDEX;
  const int row = __shfl_sync(~0u, i / 32, 0), lane = i % 32;
  float sum = 0;
  for (int k = lane; k < n; k += 32) sum += a[row * n + k] * v[k];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
  if (lane == 0) out[row] = sum;
}
__global__ void transpose_naive(const float* in, float* out, int n) { PLANE; if (x < n && y < n) out[x * n + y] = in[y * n + x]; }
__global__ void transpose_tiled(const float* in, float* out, int n) {
  __shared__ float tile[32][33];
  for (int j = 0; j < 32; j += 8) tile[threadIdx.y + j][threadIdx.x] = in[(blockIdx.y * 32 + threadIdx.y + j) * n + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  for (int j = 0; j < 32; j += 8) out[(blockIdx.x * 32 + threadIdx.y + j) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y + j];
}
__global__ void reduce_shared(const float* in, float* out, int n) {
  __shared__ float sums[256];
  const int i = blockIdx.x * 512 + threadIdx.x;
  sums[threadIdx.x] = (i < n ? in[i] : 0) + (i + 256 < n ? in[i + 256] : 0);
  for (int s = 128; s > 0; s /= 2) { __syncthreads(); if (threadIdx.x < s) sums[threadIdx.x] += sums[threadIdx.x + s]; }
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}
__global__ void reduce_interleaved_in_place(int* data) {
  int* mine = data + blockIdx.x * blockDim.x;
  for (int s = 1; s < blockDim.x; s *= 2) { if (threadIdx.x % (2 * s) == 0) mine[threadIdx.x] += mine[threadIdx.x + s]; __syncthreads(); }
}
__global__ void dot_atomic(const double* a, const double* b, double* out, int n) {
  const auto grid = cooperative_groups::this_grid();
  const auto warp = cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
  double sum = 0;
  for (int i = grid.thread_rank(); i < n; i += grid.size()) sum += a[i] * b[i];
  for (int d = 16; d > 0; d /= 2) sum += warp.shfl_down(sum, d);
  if (warp.thread_rank() == 0) atomicAdd(out, sum);
}
__global__ void softmax_rows(const __half* in, __half* out, int columns) {
  const __half* row = in + blockIdx.x * columns;
  float top = -1e30f, sum = 0;
  for (int k = threadIdx.x; k < columns; k += 32) top = fmaxf(top, __half2float(row[k]));
  for (int d = 16; d > 0; d /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, d));
  for (int k = threadIdx.x; k < columns; k += 32) sum += expf(__half2float(row[k]) - top);
  for (int k = threadIdx.x; k < columns; k += 32) out[blockIdx.x * columns + k] = expf(__half2float(row[k]) - top) / sum;
}
__global__ void nbody(const float4* bodies, float3* force, int n) {
  INDEX;
  const float4 me = bodies[i];
  float3 f{};
  for (int j = 0; j < n; ++j) {
    const float4 b = bodies[j];
    const float dx = b.x - me.x, dy = b.y - me.y, dz = b.z - me.z, s = b.w / sqrtf(dx * dx + dy * dy + dz * dz + 1);
    f = {f.x + dx * s, f.y + dy * s, f.z + dz * s};
  }
  force[i] = f;
}
__global__ void move_particles(Particle* p, int n) {
  for (INDEX; i < n; i += gridDim.x * blockDim.x) { p[i].x += sinf(p[i].vx); p[i].y += p[i].vy; p[i].z += p[i].vz; }
}
__global__ void su3_trace(const Su3* links, double2* out) {
  INDEX;
  out[i] = {links[i].m[0][0].x + links[i].m[1][1].x + links[i].m[2][2].x, links[i].m[0][0].y + links[i].m[1][1].y + links[i].m[2][2].y};
}
__global__ void rgb_to_grey(const uchar3* in, unsigned char* out, int n) { INDEX; if (i < n) out[i] = (in[i].x + 2 * in[i].y + in[i].z) / 4; }
__global__ void resize_nearest(const uchar4* in, uchar4* out, int w, float scale) {
  PLANE;
  out[y * w + x] = in[int(y * scale) * 2 * w + int(x * scale)];
}
__global__ void fft_butterfly(float2* z, int half) {
  INDEX;
  const int k = i / half * 2 * half + i % half;
  const float2 a = z[k], b = z[k + half];
  z[k] = {a.x + b.x, a.y + b.y};
  z[k + half] = {a.x - b.x, a.y - b.y};
}
__global__ void bit_reverse(const float2* in, float2* out, int bits) { INDEX; out[__brev(i) >> (32 - bits)] = in[i]; }
__global__ void nchw_to_nhwc(const float* in, float* out, int c, int hw, int n) {
  INDEX;
  if (i < n) out[i] = in[i / (c * hw) * c * hw + i % c * hw + i / c % hw];
}
__global__ void lower_triangle(const double* in, double* out, int n) { PLANE; if (x <= y && y < n) out[y * (y + 1) / 2 + x] = in[y * n + x]; }
__global__ void mandelbrot(int* out, int w) {
  PLANE;
  const float cr = x * 3.f / w - 2, ci = y * 2.f / w - 1;
  float r = 0, m = 0;
  int k = 0;
  for (; k < 200 && r * r + m * m < 4; ++k) { const float t = r * r - m * m + cr; m = 2 * r * m + ci; r = t; }
  out[y * w + x] = k;
}
__global__ void pitched_struct(Matrix in, Matrix out) {
  PLANE;
  if (x < in.columns && y < in.rows)
    reinterpret_cast<float*>(reinterpret_cast<char*>(out.data) + y * out.pitch)[x] = reinterpret_cast<float*>(reinterpret_cast<char*>(in.data) + y * in.pitch)[x];
}
__device__ __noinline__ float sum_pair(const float* p, int step) { return p[0] + p[step]; }
__global__ void call_generic(const float* in, float* out) {
  __shared__ float staged[512];
  INDEX;
  staged[threadIdx.x] = staged[threadIdx.x + 256] = sum_pair(in + 2 * i, 1);
  __syncthreads();
  out[i] = sum_pair(staged + threadIdx.x, 3);
}
__global__ void neighbour_table(const float* in, float* out, int w, int count) {
  INDEX + 2 * w;
  const int steps[4] = {-1, 1, -w, w};
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < count; ++k) sum += in[i + steps[k]];
  out[i] = sum;
}
__global__ void switch_by_warp(const float* in, float* out) {
  INDEX;
  switch (i / 32 % 4) {
    case 0: out[i] = in[i]; break;
    case 1: out[i] = in[2 * i] * 2; break;
    case 2: out[i] = sqrtf(in[i + 3]); break;
    default: out[i] = in[i / 2] + 7;
  }
}
__global__ void device_variable(float* out) { INDEX; out[i] = table[i % 4096] + odd_sized[0]; }
__global__ void vector_partly_used(const float4* in, float* out) { INDEX; const float4 v = in[i]; out[i] = v.x + v.z; }
__global__ void vector_half_used(const float4* in, const long long* wide, int* out) { INDEX; const float4 v = in[i]; out[i] = int(v.x + v.y) + int(wide[i]); }
__global__ void scale_padded(const Padded* in, Padded* out) { INDEX; Padded v = in[i]; v.x *= 2; v.y *= 2; v.z *= 2; out[i] = v; }
__global__ void bump_mixed(const Mixed* in, Mixed* out) { INDEX; Mixed v = in[i]; v.d *= 2; v.f *= 2; v.s *= 2; ++v.a; ++v.b; out[i] = v; }
__global__ void stage_async(const float4* in, float4* out) {
  __shared__ float4 staged[256];
  INDEX;
  __pipeline_memcpy_async(staged + threadIdx.x, in + 2 * i, 16);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  out[i] = staged[255 - threadIdx.x];
}
template <cub::BlockLoadAlgorithm load, cub::BlockStoreAlgorithm store>
__global__ void block_scan(int* in, int* out) {
  using Load = cub::BlockLoad<int, 128, 4, load>;
  using Scan = cub::BlockScan<int, 128>;
  using Store = cub::BlockStore<int, 128, 4, store>;
  __shared__ struct { typename Load::TempStorage l; typename Scan::TempStorage s; typename Store::TempStorage t; } temp;
  int items[4];
  Load(temp.l).Load(in + blockIdx.x * 512, items);
  Scan(temp.s).InclusiveSum(items, items);
  Store(temp.t).Store(out + blockIdx.x * 512, items);
}
__global__ void data_spmv(const int* starts, const int* columns, const float* values, const float* v, float* out, int n) {
  INDEX;
  if (i >= n) return;
  float sum = 0;
  for (int k = starts[i]; k < starts[i + 1]; ++k) sum += values[k] * v[columns[k]];
  out[i] = sum;
}
__global__ void data_filter(const int* in, int* out, int* flags) { INDEX; if (in[i] % 3 == 0) out[i] = in[i]; flags[2 * i] = 1; }
__global__ void data_histogram(const int* in, int* bins, int n) { for (INDEX; i < n; i += gridDim.x * blockDim.x) atomicAdd(bins + in[i] * 7 % 256, 1); }
__global__ void data_binary_search(const int* sorted, int* out, int n) {
  INDEX;
  int low = 0, high = n;
  while (low < high) { const int middle = (low + high) / 2; if (sorted[middle] < i * 5) low = middle + 1; else high = middle; }
  out[i] = low;
}

struct Axpy { __device__ float operator()(float x, float y) const { return 2 * x + y; } };
struct Drift { Particle* p; __device__ void operator()(int i) const { p[i].x += p[i].vx; } };

struct Buffer {
  char* bytes;
  template <class T> operator T*() const { return reinterpret_cast<T*>(bytes); }
};

int main() {
  Buffer a, b, c, iota, scratch;
  for (Buffer* buffer : {&a, &b, &c, &iota, &scratch}) {
    cudaMalloc(&buffer->bytes, 64 << 20);
    cudaMemset(buffer->bytes, 0, 64 << 20);
  }
  const int n = 1000003, blocks = (n + 255) / 256;
  const auto cover = [](int w, int h, dim3 block) { return dim3((w + block.x - 1) / block.x, (h + block.y - 1) / block.y); };
  const dim3 square(16, 16), wide(32, 8);
  float *fa = a, *fb = b, *fc = c;
  int *ia = a, *ib = b, *numbers = iota;
  thrust::sequence(thrust::device, numbers, numbers + 2 * n);

  saxpy<<<blocks, 256>>>(n, 2, a, b);
  saxpy_grid_stride<<<264, 256>>>(n, 2, a, b);
  copy_grid_stride_64<<<132, 512>>>(n, a, b);
  copy_chunk_per_thread<<<512, 256>>>(a, b);
  stencil_1d<<<blocks, 256>>>(a, b, n);
  stencil_1d_halo<<<1024, 256>>>(a, b);
  stencil_2d<<<cover(1001, 777, square), square>>>(a, b, 1001, 777);
  stencil_3d<<<cover(98, 98, wide), wide>>>(a, b, 98);
  convolve_clamped<<<cover(1280, 720, wide), wide>>>(a, b, 1280, 720);
  red_black<<<cover(1024, 1024, wide), wide>>>(a, 1024, 1);
  matmul_naive<<<cover(250, 250, square), square>>>(a, b, c, 250);
  matmul_tiled<<<cover(500, 500, square), square>>>(a, b, c, 500);
  matmul_register_tiled<<<dim3(8, 8), 256>>>(a, b, c, 512);
  gemv_thread_per_row<<<8, 128>>>(a, b, c, 1000);
  gemv_warp_per_row<<<125, 256>>>(a, b, c, 1000);
  transpose_naive<<<cover(1000, 1000, wide), wide>>>(a, b, 1000);
  transpose_tiled<<<dim3(32, 32), wide>>>(a, b, 1024);
  reduce_shared<<<(n + 511) / 512, 256>>>(a, b, n);
  reduce_interleaved_in_place<<<1024, 256>>>(a);
  dot_atomic<<<264, 256>>>(a, b, c, n);
  softmax_rows<<<2048, 32>>>(a, b, 1000);
  nbody<<<8, 128>>>(a, b, 1024);
  move_particles<<<528, 128>>>(a, n);
  su3_trace<<<512, 128>>>(a, b);
  rgb_to_grey<<<blocks, 256>>>(a, b, n);
  resize_nearest<<<cover(1024, 512, wide), wide>>>(a, b, 1024, 1.5f);
  fft_butterfly<<<1024, 256>>>(a, 2);
  bit_reverse<<<1024, 256>>>(a, b, 18);
  nchw_to_nhwc<<<2352, 256>>>(a, b, 3, 224 * 224, 4 * 3 * 224 * 224);
  lower_triangle<<<cover(1000, 1000, wide), wide>>>(a, b, 1000);
  mandelbrot<<<cover(512, 512, square), square>>>(b, 512);
  pitched_struct<<<cover(1000, 600, wide), wide>>>({600, 1000, 4004, a}, {600, 1000, 4096, b});
  call_generic<<<1024, 256>>>(a, b);
  neighbour_table<<<1024, 256>>>(a, b, 512, 4);
  switch_by_warp<<<1024, 256>>>(a, b);
  device_variable<<<1024, 256>>>(b);
  vector_partly_used<<<1024, 256>>>(a, b);
  vector_half_used<<<1024, 256>>>(a, c, b);
  scale_padded<<<1024, 256>>>(a, b);
  bump_mixed<<<1024, 256>>>(a, b);
  stage_async<<<1024, 256>>>(a, b);
  block_scan<cub::BLOCK_LOAD_DIRECT, cub::BLOCK_STORE_DIRECT><<<1024, 128>>>(a, b);
  block_scan<cub::BLOCK_LOAD_VECTORIZE, cub::BLOCK_STORE_WARP_TRANSPOSE><<<1024, 128>>>(a, b);
  data_spmv<<<blocks, 256>>>(iota, iota, a, b, c, n);
  data_filter<<<1024, 256>>>(iota, b, c);
  data_histogram<<<264, 256>>>(iota, b, n);
  data_binary_search<<<256, 256>>>(iota, b, n);

  thrust::fill(thrust::device, fa, fa + n, 1.f);
  thrust::transform(thrust::device, fa, fa + n, fb, fc, Axpy{});
  thrust::for_each_n(thrust::device, thrust::counting_iterator<int>(0), n, Drift{a});
  thrust::reverse(thrust::device, fa, fa + n);
  size_t scratch_bytes = 64 << 20;
  cub::DeviceReduce::Sum(scratch.bytes, scratch_bytes, fa, fb, n);
  cub::DeviceScan::ExclusiveSum(scratch.bytes, scratch_bytes, ia, ib, n);

  cudaError_t status = cudaDeviceSynchronize();
  if (status == cudaSuccess) status = cudaGetLastError();
  std::printf("%s\n", cudaGetErrorString(status));
  return status != cudaSuccess;
}
