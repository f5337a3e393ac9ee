// With an argument, the arrays overlap or the loops are empty. It prints a digest of all memory.
#include <cstdio>

struct Dot { float x, y, u, v; };
struct Pair {
  float a, b;
  __device__ Pair& operator+=(const Pair& other) { a += other.a; b += other.b; return *this; }
};
struct Matrix { float* cells; int width; };
typedef float real;
#define AT(row, column) a[(row) * n + (column)]

__device__ float squared(float value) { return value * value; }
__device__ Pair pull_of(const Dot& dot) { return {dot.u, dot.v}; }

__global__ void pull(const Dot* p, float* fx, float* fy, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int j = 0; j < n; ++j) {
    float dx = p[i].x - p[j].x, dy = p[i].y - p[j].y;  // hold-in-registers pull
    if (squared(dx) + squared(dy) < 9) { fx[i] += dx * p[j].u; fy[i] += dy * p[j].v; }  // hold-in-registers pull
  }
}

__global__ void multiply(const real* a, const real* x, real* y, int n)
{
	int i = threadIdx.x, j;
	if (i < n)
	{
		y[i] = 0;
		#pragma unroll 4
		for (j = 0; j < n; j++)
		{
			y[i] += AT(i, j) * x[j];  // hold-in-registers multiply
		}
	}
}

__global__ void eliminate(float* a, int n, int rounds) {
  const int column = threadIdx.x;
  int from;
  if (column < n)
    for (int k = 0; k < rounds; ++k) {
      from = k * n + column;
      a[2 * n + column] -= a[from];  // hold-in-registers eliminate
    }
}

template <class T>
__global__ void largest(const T* __restrict__ values, const int* __restrict__ starts, T* __restrict__ best) {
  const int row = threadIdx.x;
  for (int k = starts[row]; k < starts[row + 1]; ++k)
    if (values[k] > best[row]) best[row] = values[k];  // hold-in-registers largest
}

__global__ void add_pulls(const Dot* p, Pair* forces, int n) {
  for (int cell = 0; cell < 2; ++cell) {
    for (int j = cell; j < n; j += 2) forces[threadIdx.x] += pull_of(p[j]);  // hold-in-registers add_pulls
  }
}

__global__ void own_fields(Dot* p, int n) {
  int j = 0;
  while (j < n) {
    p[threadIdx.x].u += p[j].x;  // hold-in-registers own_fields
    ++j;
  }
}

__global__ void row_sums(Matrix in, Matrix out) {
  for (int k = 0; k < in.width; ++k) {
    out.cells[2 * threadIdx.x] += in.cells[k];  // hold-in-registers row_sums
    out.cells[2 * threadIdx.x + 1] += squared(in.cells[k]);
  }
}

__global__ void only_the_owner(const float* in, float* total, int n) {
  for (int k = 0; k < n; ++k)
    if (threadIdx.x == 1) *total += in[k];  // hold-in-registers only_the_owner keeps_order=true
}

__global__ void gather(const float* in, const int* from, float* out, int n) {
  for (int k = 0; k < n; ++k) out[threadIdx.x] += in[from[k]];  // hold-in-registers gather  // assumes gather: 'in' and 'out' never overlap
}

__global__ void in_step(float* a, int n) {
  for (int k = 0; k < n; ++k) {
    a[threadIdx.x] += a[k];  // hold-in-registers in_step
    __syncthreads();  // stops in_step: other threads
  }
}

__global__ void until_found(const float* in, float* out, int n) {
  for (int k = 0; k < n; ++k) {  // stops until_found: no value is shown
    out[threadIdx.x] += in[k];  // hold-in-registers until_found
    if (in[k] > 2) return;
  }
}

__global__ void walking(const float* in, float* out, int n) {
  for (int k = 0; k < n; ++k) {  // stops walking: no value is shown
    *out += in[k];  // hold-in-registers walking
    out += 4;
  }
}

__device__ void defined_elsewhere();
__device__ void calls_out(const float* in, float* out, int n) {
  for (int k = 0; k < n; ++k) {
    *out += in[k];  // hold-in-registers calls_out
    defined_elsewhere();  // stops calls_out: another file
  }
}

constexpr int floats = 64;

float* numbers() {
  float host[floats], *device;
  for (int i = 0; i < floats; ++i) host[i] = i * 7 % 5;
  cudaMalloc((void**)&device, sizeof host);
  cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice);
  return device;
}

void print(const float* device) {
  float host[floats];
  cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
  double digest = 0;
  for (int i = 0; i < floats; ++i) digest += host[i] * (i + 1);
  printf("%.17g\n", digest);
}

int main(int argc, char**) {
  const bool odd = argc > 1;
  const int host_starts[] = {0, 3, 3, 4, 9};
  int* starts;
  cudaMalloc((void**)&starts, sizeof host_starts);
  cudaMemcpy(starts, host_starts, sizeof host_starts, cudaMemcpyHostToDevice);
  float *in = numbers(), *out = numbers();
  pull<<<1, 4>>>((Dot*)in, out, odd ? out : out + 4, 4);
  multiply<<<1, 4>>>(in, in + 16, out + 8, 4);
  eliminate<<<1, 4>>>(out + 12, 4, odd ? 4 : 2);
  largest<<<1, 4>>>(in, starts, out + 28);
  largest<<<1, 1>>>(starts + 1, starts + 2, starts);
  add_pulls<<<1, 4>>>((Dot*)in, odd ? nullptr : (Pair*)(out + 32), odd ? 0 : 4);
  own_fields<<<1, 4>>>((Dot*)in, 4);
  row_sums<<<1, 4>>>({in, 4}, {out + 40, 2});
  only_the_owner<<<1, 4>>>(in, out + 48, 4);
  gather<<<1, 4>>>(out, starts, out + 52, 4);
  print(in);
  print(out);
}
