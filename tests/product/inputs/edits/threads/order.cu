#include <cmath>

#include "numbers.h"

#define TILE 16

inline int blocks_for(int count, int size) { return count % size == 0 ? count / size : count / size + 1; }
__device__ int thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void spelt_out(float* a, int rows, int columns) {
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.x * 32 + tx, column = blockIdx.y * 8 + ty;
  if (row < rows && column < columns) a[row * columns + column] += row % 3;  // swap-x-and-y spelt_out
}

__global__ void unchecked(float* a, int columns) {
  a[thread_number() * columns + blockIdx.y * blockDim.y + threadIdx.y] += blockIdx.x;  // swap-x-and-y unchecked
}

struct Size { int x, y, z; };

__global__ void volume(float* a, Size size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int j = blockIdx.y * blockDim.y + threadIdx.y;
  const int k = blockIdx.z * blockDim.z + threadIdx.z;
  if (i >= size.x || j >= size.y || k >= size.z) return;
  a[(i * size.y + j) * size.z + k] += i - k;  // swap-x-and-y volume
}

__global__ void shuffles(float* a, int columns) {
  float v = a[threadIdx.x * columns + threadIdx.y];                    // swap-x-and-y shuffles
  a[threadIdx.x * columns + threadIdx.y] = __shfl_up_sync(~0U, v, 0);  // stops shuffles: work together
}

__global__ void narrow(float* a, int width, int height) {
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  if (x < width - 1 && y < height) a[y * width + x] += x + 2 * y;  // widen-block narrow block_x=32 block_y=8
}

__global__ void members(float* a, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  a[y * width + x] *= 2;  // widen-block members block_x=32 block_y=8
}

class Picture {
 public:
  Picture(float* pixels, int width, int height) : pixels_(pixels), width_(width), height_(height) {}
  void brighten() {
    dim3 block(10, 10);
    dim3 grid(ceil(width_ / float(block.x)), blocks_for(height_, block.y));
    members<<<grid, block>>>(pixels_, width_, height_);
  }

 private:
  float* pixels_;
  int width_, height_;
};

__global__ void rounded_down(float* a, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) a[y * width + x] += 1;  // widen-block rounded_down block_x=32 block_y=8
}

__global__ void lone_threads(float* a, int width, int height);

__global__ void lone_threads(float* a, int width, int height) {
  for (int y = blockIdx.y * 2; y < blockIdx.y * 2 + 2; ++y)
    if (y < height) a[y * width + blockIdx.x] += y;  // widen-block lone_threads block_x=32 block_y=8
}

__global__ void lone_and_checked(float* a, int n) {
  int i = blockIdx.x;
  if (i < n) a[i] += i % 5;  // widen-block lone_and_checked block_x=128 block_y=1
}

__global__ void lone_block(float* a) {
  a[200 - threadIdx.x] += threadIdx.x % 3;  // widen-block lone_block block_x=32 block_y=1
}

__global__ void sometimes_lone(float* a) {
  atomicAdd(&a[blockIdx.x], 1.0f);  // widen-block sometimes_lone block_x=32 block_y=1 // stops sometimes_lone: divided into blocks
}

__global__ void strides_by_grid(float* a, int n) {
  for (int i = thread_number(); i < n; i += blockDim.x * gridDim.x)
    a[i] += thread_number();  // widen-block strides_by_grid block_x=32 block_y=1
}

__global__ void from_input(float* a, int n) {
  int i = thread_number();
  if (i < n) a[i] += 2;  // widen-block from_input block_x=128 block_y=1
}

__global__ void tall_blocks(float* a, int width, int height) {
  int x = thread_number(), y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) a[y * width + x] += y % 7;  // widen-block tall_blocks block_x=32 block_y=8
}

__global__ void maybe_empty(float* a, int n) {
  int i = thread_number();
  if (i < n) a[i] += 3;  // widen-block maybe_empty block_x=128 block_y=1
}

__global__ void by_rest(float* a, unsigned n) {
  unsigned i = thread_number();
  if (n - i > 0) a[i] += 3;  // widen-block by_rest block_x=128 block_y=1
}

void run_small_launches(float* a, int height, int width) {
  maybe_empty<<<width / 10 + 1, 10>>>(a, width);
  by_rest<<<height, 1>>>(a, height);
  if (width == 0) return;
  dim3 one(1, 1), cells(width, (height + 1) / 2);
  lone_threads<<<cells, one>>>(a, width, height);
  lone_and_checked<<<width * height, 1>>>(a, width * height);
  tall_blocks<<<dim3((width + 31) / 32, (height + 31) / 32), dim3(32, 32)>>>(a, width, height);
  lone_block<<<1, width>>>(a);
  lone_block<<<1, 96>>>(a);
  sometimes_lone<<<width, 1>>>(a);
  sometimes_lone<<<width, 2>>>(a);
  strides_by_grid<<<height, 10>>>(a, width * height);  // stops strides_by_grid: no bounds check
  int n = 0;
  sscanf("50", "%d", &n);
  const int blocks = (n + 9) / 10;
  show("before input", a, 1);
  from_input<<<blocks, 10>>>(a, n);
  show("small launches", a, width * height + 200);
}

__global__ void flat(float* a, int width, int height) {
  int t = thread_number();
  if (t >= width * height) return;
  int x = t / height;
  int y = t - x * height;
  a[y * width + x] += x - y;  // follow-contiguous flat
}

__global__ void checks_column(float* a, int width, int height) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  int x = t / height, y = t % height;
  if (x < width) a[y * width + x] += 3 * x + y;  // follow-contiguous checks_column
}

__global__ void peeled(float* a, int images, int height, int width) {
  for (int t = thread_number(); t < images * width * height; t += blockDim.x * gridDim.x) {
    int rest = t;
    const int y = rest % height;
    rest /= height;
    const int x = rest % width;
    rest /= width;
    const int image = rest;
    a[(image * height + y) * width + x] += image + x * y;  // follow-contiguous peeled
  }
}

__global__ void by_example(float* a, int width, int height) {
  int t = threadIdx.x + blockIdx.x * blockDim.x;
  while (t < width * height) {
    a[t % height * width + t / height] += t / height;  // follow-contiguous by_example
    t += blockDim.x * gridDim.x;
  }
}

// assumes partly: a thread for every element
__global__ void partly(float* a, int width, int height) {
  int t = thread_number();
  if (t < width * height) a[t % height * width + t / height] += 1;  // follow-contiguous partly
}

__global__ void transposes(const float* a, float* b, int width, int height) {
  int t = thread_number();
  if (t < width * height) b[t] = a[t % height * width + t / height];  // follow-contiguous transposes // stops transposes: for more than
}

__global__ void counts_visits(float* a, int width, int height) {
  int visits = 0;
  for (int t = thread_number(); t < width * height; t += blockDim.x * gridDim.x)
    a[t % height * width + t / height] = ++visits;  // follow-contiguous counts_visits // stops counts_visits: which thread
}

__global__ void eliminate(float* a, int size, int done) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x, column = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < size - done && column < size - done) a[row * size + column] += row;  // swap-x-and-y eliminate
}

__global__ void corner(float* a, int size) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x, column = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < size && column < size) a[row * size + column] += column;  // swap-x-and-y corner
}

void run_order(int height, int width, int threads) {
  const int all = width * height;
  float *a = numbers<float>(2 * all + 1024), *b = numbers<float>(all);

  dim3 grid((height + 31) / 32, (width + 7) / 8);
  spelt_out<<<grid, dim3(32, 8)>>>(a, height, width);
  show("spelt_out", a, all);
  const dim3 shape(threads % 5 + 1, 4);
  unchecked<<<dim3(3, 2), shape>>>(a, 8);
  show("unchecked", a, 1024);
  const Size size{2, height, width};
  volume<<<dim3(1, blocks_for(size.y, 4), blocks_for(size.z, 4)), dim3(8, 4, 4)>>>(a, size);
  show("volume", a, 2 * all);
  shuffles<<<1, dim3(32, 2)>>>(a, 2);
  narrow<<<dim3((width - 1) / TILE + 1, (height - 1) / TILE + 1), dim3(TILE, TILE)>>>(a, width, height);
  show("narrow", a, all);
  Picture(a, width, height).brighten();
  show("members", a, all);
  if (width >= 8) rounded_down<<<dim3(width / 8, height), dim3(8, 1)>>>(a, width, height);
  show("rounded_down", a, all);
  run_small_launches(a, height, width);
  flat<<<(all + threads - 1) / threads, threads>>>(a, width, height);
  show("flat", a, all);
  int blocks = all / threads;
  if (all % threads != 0) ++blocks;
  checks_column<<<blocks, threads>>>(a, width, height);
  show("checks_column", a, all);
  peeled<<<3, threads>>>(a, 2, height, width);
  show("peeled", a, 2 * all);
  by_example<<<2, threads>>>(a, width, height);
  show("by_example", a, all);
  partly<<<100, 64>>>(a, width, height);
  show("partly", a, all);
  const int side = width < height ? width : height, tiles = side / 4 + 1;
  for (int done = 0; done < 3; ++done) eliminate<<<dim3(tiles, tiles), dim3(4, 4)>>>(a, side, done);
  corner<<<dim3(side / 8 + 1, side / 16 + 1), dim3(4, 2)>>>(a, side);
  show("eliminate and corner", a, all);
  transposes<<<blocks, threads>>>(a, b, width, height);
  counts_visits<<<2, threads>>>(a, width, height);
  cudaDeviceSynchronize();
}
