// An argument chooses an odd length and start, and arrays that overlap. It prints a digest of each result.
#include <cuda_bf16.h>

#include <cstdio>

typedef __nv_bfloat16 real;
#define FOR_ALL(i, n) for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += blockDim.x * gridDim.x)

__device__ int own_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ float halved(float value) { return value / 2; }

__global__ void brighten(const unsigned char* in, unsigned char* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = min(in[i] + 20, 63);  // more-per-thread brighten
}

__global__ void blend(real* out, const real* a, const real* b, int rows, int columns)
{
    const int count = rows * columns;
    const int i = own_index();
    // The last block has threads to spare.
    if (i >= count)
        return;

    float sum = (float)a[i] + (float)b[i + columns];  // more-per-thread blend
    // Every third column is halved.
    out[i] = i % columns % 3 == 0 ? halved(sum) : sum;
}

template <class T>
__global__ void rectify(T* values, const T* floor, size_t n) {
  const size_t first = (size_t)blockIdx.x * blockDim.x + threadIdx.x, step = (size_t)gridDim.x * blockDim.x;
  for (size_t i = first; i < n; i += step) {
    if (values[i] >= 9) continue;  // more-per-thread rectify
    if (floor != nullptr) values[i] = 1;
  }
}

__global__ void look_up(const unsigned char* keys, const short* table, short* out, int n) {
  FOR_ALL(i, n) {
    if (keys[i] < 16) {  // more-per-thread look_up
      out[i] = table[keys[i]];
    } else {
      out[i] = -1;
    }
  }
}

__global__ void threshold(const uchar4* image, unsigned char* mask, int width, int height) {
  int x = blockIdx.x * 16 + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) {
    int at = y * width + x;
    mask[at] = image[at].x > image[at].z && y > 2;  // more-per-thread threshold
  }
}

__global__ void invert(unsigned char* image, int width, int height) {
  int x, y;
  x = blockIdx.x * blockDim.x + threadIdx.x;
  y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 0 || x > width - 1) return;
  if (!(y < height)) return;
  image[y * width + x] ^= 63;  // more-per-thread invert
}

__global__ void twice(short* values, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  while (i < n) {
    values[i] *= 2;  // more-per-thread twice
    i += blockDim.x * gridDim.x;
  }
}

struct Colour { unsigned char red, green, blue; };
template <class T>
__global__ void copy_all(T* out, const T* in, int n) {
  FOR_ALL(i, n) out[i] = in[i];  // more-per-thread copy_all
}

__global__ void up_to_last(short* values, unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= n - 1) values[i] = 1;  // more-per-thread up_to_last  // stops up_to_last: not a test
}

__global__ void split(const short* in, short* low, short* high, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    low[i] = in[i] % 16;  // more-per-thread split  // assumes split: 'in' and 'low' never overlap
    high[i] = in[i] / 16;
  }
}

__global__ void whole_blocks(short* values, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] += 1;  // more-per-thread whole_blocks  // assumes whole_blocks: a thread for every element
}

__global__ void running_sum(short* values, int n) {
  FOR_ALL(i, n) values[i + 1] += values[i];  // more-per-thread running_sum  // stops running_sum: another element
}

__global__ void by_lane(short* values, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] = threadIdx.x;  // more-per-thread by_lane  // stops by_lane: coordinates
}

__global__ void until_zero(short* values, int n) {
  FOR_ALL(i, n) {
    if (--values[i] == 0) break;  // more-per-thread until_zero  // stops until_zero: jumps out
  }
}

__global__ void carries_a_sum(short* values, int n) {
  int sum = 0;  // stops carries: from one element to the next
  FOR_ALL(i, n) values[i] = sum += values[i];  // more-per-thread carries
}

__global__ void counts_all_threads(short* values, int* threads, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int ticket = atomicAdd(threads, 1);  // stops counts: threads that have no element
  if (i < n) values[i] = ticket >= 0;  // more-per-thread counts
}

__global__ void inner_only(short* values, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > 0 && i < n) values[i] = 1;  // more-per-thread inner_only  // stops inner_only: not a test
}

__global__ void in_layers(short* values, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] = 2;  // more-per-thread in_layers
}

constexpr int bytes = 1 << 16;

template <class T>
T* filled() {
  T* made;
  cudaMallocManaged(&made, bytes);
  for (size_t i = 0; i < bytes / sizeof(T); ++i) made[i] = T(float(i * 7 % 61));
  return made;
}

void print(const void* memory) {
  const cudaError_t status = cudaDeviceSynchronize();
  unsigned digest = 0;
  for (int i = 0; i < bytes; ++i) digest = digest * 31 + static_cast<const unsigned char*>(memory)[i];
  printf("%u %s\n", digest, cudaGetErrorName(status));
}

int main(int argc, char**) {
  const int start = argc > 1 ? 3 : 0, rows = argc > 1 ? 7 : 64, columns = argc > 1 ? 143 : 128, n = rows * columns;
  unsigned char *in = filled<unsigned char>(), *out = filled<unsigned char>();
  real *a = filled<real>(), *b = filled<real>();
  short *table = filled<short>(), *shorts = filled<short>();
  const int blocks = (n + 127) / 128;
  brighten<<<blocks, 128>>>(in + start, out, n);
  brighten<<<blocks, 128>>>(in, in, n);
  blend<<<(n + 63) / 64, 64>>>(a + start, a + start, b, rows, columns);
  rectify<<<3, 96>>>(shorts + start, table, n);
  rectify<<<2, 32>>>(in + n, out, n);
  look_up<<<blocks, 128>>>(in, table, shorts + n, n);
  dim3 block(16, 8), grid((columns + 15) / 16, (rows + block.y - 1) / block.y);
  threshold<<<grid, block>>>((uchar4*)in, out + n + start, columns, rows);
  const dim3 tile(8, 8), tiles((columns + 7) / 8, (rows + 7) / 8);
  invert<<<tiles, tile>>>(out + start, columns, rows);
  copy_all<<<3, 50>>>(table + 3 * n, table + start, n);
  copy_all<<<3, 50>>>((Colour*)(out + 3 * n), (const Colour*)in + start, n);
  twice<<<5, 40>>>(shorts + start, n);
  split<<<blocks, 128>>>(table, table + n, table + 2 * n, n);
  whole_blocks<<<n / 7 + 1, 11>>>(shorts, n);
  running_sum<<<1, 1>>>(shorts, 99);
  by_lane<<<1, 64>>>(shorts + 100, 64);
  until_zero<<<1, 32>>>(shorts + 200, 99);
  inner_only<<<1, 64>>>(shorts + 300, 64);
  in_layers<<<dim3(1, 2), 64>>>(shorts + 400, 64);  // stops in_layers: several threads for each element
  for (const void* each : {(void*)in, (void*)out, (void*)a, (void*)table, (void*)shorts}) print(each);
}
