#include "numbers.h"

#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void multiply(const float* a, const float* x, float* y, int rows, int n) {
  int tid = threadIdx.x;
  int row = blockIdx.x * blockDim.x + tid;
  if (row >= rows) return;
  float sum = 1;
#pragma unroll 4
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * x[k];  // warp-per-row multiply
  y[row] += sum;
}

__global__ void in_memory(const float* a, float* y, int rows, int n)
{
    int i = blockIdx.x * 64 + threadIdx.x, j;
    if (i < rows)
    {
        y[i] = 2;
        for (j = 1; j <= n - 1; j++)
        {
            y[i] -= a[i * n + j];  // warp-per-row in_memory
        }
        y[i] *= 3;
    }
}

template <class T>
__global__ void centre(T* out, const T* in, int rows, int n) {
  for (int row = THREAD; row < rows; row += gridDim.x * blockDim.x) {
    const T* from = in + row * n;
    T most = 0, least = 99, difference;
    for (int k = 0; k < n; k += 2) {
      most = LARGER(most, from[k]);  // warp-per-row centre
      if (from[k] < least) least = from[k];
    }
    for (int k = n - 1; k >= 0; --k) {
      difference = from[k] - least;
      out[row * n + k] = difference * most;
    }
  }
}

struct Matrix {
  float* data;
  int rows, columns;
  __host__ __device__ float& operator()(int row, int column) const { return data[row * columns + column]; }
};

__global__ void largest(Matrix m, int* where) {
  const int row = THREAD;
  if (row >= m.rows) return;
  float best = 0;
  int at = -1;
  for (int column = 0; column < m.columns; ++column) {
    if (m(row, column) > best) {  // warp-per-row largest
      best = m(row, column);
      at = column;
    }
  }
  where[row] = at;
}

__host__ __device__ float dot(const float* a, const float* b, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum = sum + a[i] * b[i];  // warp-per-row through_helper
  return sum;
}

__global__ void through_helper(const float* a, const float* x, float* y, int rows, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows) y[row] = dot(a + row * n, x, n);
}

// The second loop reads what other lanes wrote in the first.
__global__ void mirrored(float* a, float* b, int rows, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  const float first = a[row * n];
  for (int k = 0; k < n; ++k) a[row * n + k] += first;  // warp-per-row mirrored
  for (int k = 0; k < n; ++k) b[row * n + k] = a[row * n + n - 1 - k];
  a[row * n] = -first;
}

__global__ void sparse(const int* starts, const float* values, float* sums, int* count, int rows) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows) {
    struct { float sum; int odd; } totals{0, 0};
    for (int at = starts[row]; at < starts[row + 1]; at++) {
      if (values[at] == 0) continue;  // warp-per-row sparse
      totals.sum += values[at];
      if (int(values[at]) % 2 == 1) ++totals.odd;
    }
    if (totals.odd > 3) atomicAdd(count, totals.odd); else sums[row] = totals.sum;
  }
}

__global__ void ranges(float* image, int rows, int n, int share) {
  int first = (blockIdx.x * blockDim.x + threadIdx.x) * share;
  for (int row = first; row < first + share && row < rows; ++row)
    for (int column = 0; column < n; ++column)
      for (int colour = 0; colour < 3; ++colour)
        image[(row * n + column) * 3 + colour] *= colour;  // warp-per-row ranges
}

__global__ void shifted(const float* in, float* out, int rows, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  for (int k = 0; k < n - 1; ++k) out[row * n + k] = in[row * n + k] + 1;  // warp-per-row shifted
}

// Its threads are not all alike, so the launch stays and the lanes take turns.
__global__ void in_turn(const float* a, float* b, float* y, int rows, int n) {
  const int id = THREAD, share = 1 + threadIdx.x % 2;
  float least = 99, scale = id % 3;
  for (int row = 2 * id; row < 2 * id + share && row < rows; ++row) {
    const float* from = a + row * n;
    for (int k = row % 2; k < n; ++k) {
      b[row * n + k] = scale * from[k];  // warp-per-row in_turn
      least = fminf(least, from[k]);
      y[row] += from[k];
    }
  }
  if (2 * id < rows) y[2 * id] *= least;
}

struct Moments {
  float sum, squares;
  __device__ Moments& operator+=(const Moments& more) { sum += more.sum; squares += more.squares; return *this; }
};
__device__ Moments operator-(Moments a, const Moments& b) { return {a.sum - b.sum, a.squares - b.squares}; }  // stops from_itself: uses a total
__device__ Moments mixed(Moments a, float b) { return {a.squares + b, a.sum + b}; }
__device__ float smaller(float a, float b) { return a < b ? a : b; }

__global__ void moments(const float* a, float* y, int rows, int n) {
  int row = THREAD;
  if (row >= rows) return;
  Moments all{1, 2};
  float least = 99;
  bool has_seven = false;
  int column = 0, at = row * n;
  while (column != n) {
    all += Moments{a[at], a[at] * a[at]};  // warp-per-row moments
    least = smaller(least, a[at]);
    if (a[at] == 7) has_seven = true;
    ++column;
    ++at;
  }
  y[row] = all.squares - all.sum * least + has_seven;
}

__global__ void differences(const float* a, float* y, float* z, int rows, int n) {
  int row = THREAD;
  if (row >= rows) return;
  Moments left{500, 900};
  for (int k = 0; k < n; ++k) left = left - Moments{a[row * n + k], 1};  // warp-per-row differences
  y[row] = left.sum;
  z[row] = left.squares;
}

__global__ void crossed(const float* a, float* y, int rows, int n) {
  int row = THREAD;
  Moments both{0, 0};
  for (int k = 0; k < n; ++k) both = mixed(both, a[row * n + k]);  // warp-per-row crossed // stops crossed: 'both'
  y[row] = both.sum;
}

__global__ void from_itself(const float* a, float* y, int rows, int n) {
  int row = THREAD;
  Moments left{5, 9};
  const Moments& same = left;
  for (int k = 0; k < n; ++k) {
    y[row * n + k] = a[row * n + k];  // warp-per-row from_itself
    left = left - same;
  }
}

__global__ void shares(float* a, int count, int share) {
  for (int k = 0; k < share; ++k) {
    const int at = THREAD * share + k;
    if (at >= count) break;
    a[at] += k;  // warp-per-row shares
  }
}

struct View {
  float* data;
  int sizes[2];
  __device__ int size(int axis) const { return sizes[axis]; }  // stops narrowed: uses a total
  __device__ void narrow() { --sizes[1]; }
};

__global__ void viewed(View view, float* y) {
  int row = THREAD;
  if (row >= view.size(0)) return;
  float sum = 0;
  for (int k = 0; k < view.size(1); ++k) sum += view.data[row * view.size(1) + k];  // warp-per-row viewed
  y[row] = sum;
}

__global__ void narrowed(View view) {
  int row = THREAD;
  for (int k = 0; k < view.size(1) && row < view.size(0); ++k) {
    view.data[row + k] = 1;  // warp-per-row narrowed
    view.narrow();
  }
}

__global__ void staged(const float* a, const float* x, float* y, int rows, int n) {
  __shared__ float copy[200];
  const int row = THREAD;
  const int first = threadIdx.x;
  for (int k = first; k < n; k += blockDim.x) copy[k] = x[k];
  __syncthreads();
  if (row >= rows) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * copy[k];  // warp-per-row staged
  y[row] = sum;
}

// Its blocks copy different things, so the lanes take turns.
__global__ void staged_by_block(float* a, const float* x, int rows, int n) {
  __shared__ float copy[32];
  const int row = THREAD;
  copy[threadIdx.x] = row < rows ? x[row] : 0;
  __syncthreads();
  for (int k = 0; k < n && row < rows; ++k) a[row * n + k] = copy[k % 32];  // warp-per-row staged_by_block
}

__global__ void resumes(float* a, int rows, int n) {
  int row = THREAD, k = 0;
  for (int half = 1; half <= 2 && row < rows; ++half) {
    while (k < n * half / 2) {
      a[row * n + k] += half;   // warp-per-row resumes
      ++k;
    }
  }
}

__global__ void own_array(float* a, int rows, int n) {
  const float weights[2] = {1.0F, float(threadIdx.x)};  // stops own_array: divided into blocks
  int row = THREAD;
  if (row >= rows) return;
  for (int k = 0; k < n; ++k) a[row * n + k] *= weights[k % 2];  // warp-per-row own_array
}

__global__ void recurrence(float* a, int rows, int n) {
  int row = THREAD;
  if (row >= rows) return;
  for (int k = 1; k < n; ++k) a[row * n + k] += a[row * n + k - 1];  // warp-per-row recurrence // stops recurrence: another iteration
}

__global__ void running(float* a, int rows, int n) {
  int row = THREAD;
  float sum = 0;
  for (int k = 0; k < n && row < rows; ++k) {
    sum += a[row * n + k];  // warp-per-row running
    a[row * n + k] = sum;   // stops running: uses a total
  }
}

__global__ void previous(float* a, int rows, int n) {
  int row = THREAD;
  if (row >= rows) return;
  float last = 0;
  for (int k = 0; k < n; ++k) {
    const float now = a[row * n + k];  // warp-per-row previous
    a[row * n + k] = last;             // stops previous: 'last'
    last = now;
  }
}

// assumes search: could run without harm
__global__ void search(const float* a, int* where, int rows, int n) {
  int row = THREAD, k;
  if (row >= rows) return;
  for (k = 0; k < n; ++k)
    if (a[row * n + k] == 7) break;  // warp-per-row search
  where[row] = k;
}

__global__ void has_twin(const float* keys, int* twins, int count) {
  int row = THREAD, found = 0;
  if (row >= count) return;
  const float key = keys[row];
  for (int other = row + 1; other < count; ++other) {
    if (keys[other] == key && other % 5 == 0) {  // warp-per-row has_twin
      found = 1;
      break;
    }
  }
  twins[row] = found;
}

__global__ void until_zero(const float* a, float* y, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) {
    if (a[THREAD * n + k] == 0) break;  // warp-per-row until_zero // stops until_zero: ends the loop early
    sum += a[THREAD * n + k];
  }
  y[THREAD] = sum;
}

__global__ void marked(const float* a, int* where, int n) {
  int state = 2;
  for (int k = 0; k < n; ++k)
    if (a[THREAD * n + k] == 7) state = 1;  // warp-per-row marked
  where[THREAD] = state;                    // stops marked: 'state'
}

__global__ void down_to_row(float* a, size_t row, int n) {
  for (int k = n - 1; k > row; --k) a[THREAD * n + k] = 0;  // warp-per-row down_to_row // stops down_to_row: wrap around
}

__global__ void in_pairs(float* a, unsigned n) {
  for (unsigned k = 0; n - k >= 2; k += 2) a[THREAD * n + k] = 0;  // warp-per-row in_pairs // stops in_pairs: wrap around
}

__device__ float capped(const float* from, float most) {
#if __CUDA_ARCH__ >= 350
  const float value = __ldg(from);
#else
  const float value = *from;
#endif
  return fminf(value, most);
}

__device__ float traced(float value) {  // stops with_trace: leaves out
#ifdef TRACE
  value += threadIdx.x;
#endif
  return value;
}

__device__ void add_up(const float* from, int n, float* to) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += capped(from + k, 9);  // warp-per-row with_switches
  *to = sum;
}

__global__ void with_switches(const float* a, float* y, int rows, int n) {
  const int row = THREAD;
  if (row < rows) add_up(a + row * n, n, y + row);
}

__global__ void with_trace(float* a, int n) {
  for (int k = 0; k < n; ++k) a[THREAD * n + k] = traced(k);  // warp-per-row with_trace
}

__global__ void counts_on(float* a, int* where, int rows, int n) {
  int row = THREAD, k;
  if (row >= rows) return;
  for (k = 0; k < n; ++k) a[row * n + k] = 1;  // warp-per-row counts_on
  where[row] = k;
}

__global__ void truncated(const float* a, int* where, int rows, int n) {
  int row = THREAD, sum = -9;
  if (row >= rows) return;
  for (int k = 0; k < n; ++k) sum += 0.3f * a[row * n + k];  // warp-per-row truncated // stops truncated: 'sum'
  where[row] = sum;
}

__global__ void by_thread(float* a, int rows, int n) {
  int row = THREAD;
  if (row >= rows) return;
  for (int k = 0; k < n; ++k) a[row * n + k] += threadIdx.x;  // warp-per-row by_thread // stops by_thread: divided into blocks
}

void run_rows(int rows, int n, int threads, bool in_place) {
  const int all = rows * n;
  float *a = numbers<float>(all), *b = numbers<float>(all), *x = numbers<float>(n), *y = numbers<float>(rows);
  int *whole = numbers<int>(all), *more = numbers<int>(all), *where = numbers<int>(rows + 1);
  const int blocks = (rows + 63) / 64;

  multiply<<<blocks, 64>>>(a, x, y, rows, n);
  show("multiply", y, rows);
  dim3 grid(blocks), block(64);
  in_memory<<<grid, block>>>(a, y, rows, n);
  show("in_memory", y, rows);
  centre<<<1, 20>>>(b, a, rows, n);
  show("centre", b, all);
  largest<<<(rows + threads - 1) / threads, threads>>>(Matrix{a, rows, n}, where);
  show("largest", where, rows);
  through_helper<<<rows / 2 + 1, 2>>>(a, x, y, rows, n);
  show("through_helper", y, rows);
  printf("on the host %g\n", dot(x, x, n));
  mirrored<<<1, threads>>>(a, b, rows, n);
  show("mirrored", a, all);
  show("mirrored", b, all);
  for (int row = 0; row <= rows; ++row) where[row] = row * row * n / rows;
  sparse<<<blocks, 64>>>(where, b, y, whole, rows);
  show("sparse", y, rows);
  show("sparse", whole, 1);
  float* image = numbers<float>(3 * all);
  ranges<<<1, 32>>>(image, rows, n, (rows + 31) / 32);
  show("ranges", image, 3 * all);
  shifted<<<blocks, 64>>>(a, in_place ? a + 1 : b, rows, n);
  show("shifted", in_place ? a : b, all);
  in_turn<<<blocks, 40>>>(a, b, y, rows, n);
  show("in_turn", b, all);
  show("in_turn", y, rows);
  const float* small = numbers<float>(all);
  moments<<<blocks, 64>>>(small, y, rows, n);
  show("moments", y, rows);
  float* z = numbers<float>(rows);
  differences<<<blocks, 64>>>(small, y, z, rows, n);
  show("differences", y, rows);
  show("differences", z, rows);
  shares<<<blocks, 64>>>(b, all, n + 3);
  show("shares", b, all);
  viewed<<<blocks, 64>>>(View{b, {rows, n}}, y);
  show("viewed", y, rows);
  staged<<<2 * blocks, 32>>>(small, x, y, rows, n);
  show("staged", y, rows);
  staged_by_block<<<2 * blocks, 32>>>(b, z, rows, n);
  show("staged_by_block", b, all);
  resumes<<<blocks, 64>>>(a, rows, n);
  own_array<<<blocks, 64>>>(a, rows, n);
  recurrence<<<blocks, 64>>>(a, rows, n);
  running<<<blocks, 64>>>(a, rows, n);
  previous<<<blocks, 64>>>(a, rows, n);
  search<<<blocks, 64>>>(small, where, rows, n);
  show("search", where, rows);
  const float* keys = numbers<float>(rows);
  has_twin<<<blocks, 64>>>(keys, where, rows);
  show("has_twin", where, rows);
  with_switches<<<blocks, 64>>>(small, y, rows, n);
  show("with_switches", y, rows);
  counts_on<<<blocks, 64>>>(a, more, rows, n);
  truncated<<<blocks, 64>>>(a, more, rows, n);
  by_thread<<<blocks, 64>>>(a, rows, n);
  cudaDeviceSynchronize();
}
