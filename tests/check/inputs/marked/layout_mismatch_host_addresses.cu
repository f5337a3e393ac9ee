// flags: -std=c++17 -arch=sm_80 --target=x86_64-linux-gnu
// A reference, and the table through which a virtual base is found, are addresses in host memory.
struct Gain { double re, im; };

__global__ void scale(double* a, const Gain& by) { a[threadIdx.x] *= by.re; }  // expect: layout-mismatch
__global__ void shift(double* a, const double& by) { a[threadIdx.x] += by; }   // expect: layout-mismatch
__global__ void scale_from_gpu(double* a, const Gain& by) { a[threadIdx.x] *= by.re; }
__managed__ Gain shared_gain;

void shift_by(double* a, const Gain& gain) { shift<<<1, 32>>>(a, gain.im); }
void scale_by(double* a, const Gain& unknown) { scale_from_gpu<<<1, 32>>>(a, unknown); }
void run(double* a, Gain* on_gpu) {
  Gain gain{2, 0};
  scale<<<1, 32>>>(a, gain);
  shift_by(a, gain);
  scale_from_gpu<<<1, 32>>>(a, *on_gpu);
  scale_from_gpu<<<1, 32>>>(a, on_gpu[1]);
  scale_from_gpu<<<1, 32>>>(a, shared_gain);
  scale_by(a, *on_gpu);
}

struct Fields { int* values; };
struct Fill : virtual Fields {  // expect: layout-mismatch
  __device__ void operator()(int i) const { values[i] = i; }
};
struct PlainFill : Fields {
  __device__ void operator()(int i) const { values[i] = i; }
};
struct Copied : virtual Fields {};  // expect: layout-mismatch
struct MadeOnGpu : virtual Fields {};

template <class F>
struct Driver { F functor; };
template <class F>
__global__ void each(Driver<F> driver) { driver.functor(threadIdx.x); }
__global__ void make(MadeOnGpu** made) { *made = new MadeOnGpu; }

void fill(Copied* on_gpu) {
  each<<<1, 32>>>(Driver<Fill>());
  each<<<1, 32>>>(Driver<PlainFill>());
  Copied copied;
  cudaMemcpy(on_gpu, &copied, sizeof copied, cudaMemcpyHostToDevice);
}
