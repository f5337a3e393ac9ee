// flags: -arch=sm_80 -std=c++17 --extended-lambda -rdc=true
// What nvcc accepts and C++ does not. A test also has nvcc compile this file.
#include <memory>
#include <vector>

__global__ void declared(float*);
__global__ void declared(float* p) { *p = 1; }

template <class T> __global__ void fill(T*);
template <class T> __global__ void fill(T* p) { *p = T(); }
template <> __global__ void fill<int>(int* p) { *p = 2; }
template __global__ void fill<double>(double*);

class Secret {
  int value;
  friend __global__ void reveal(Secret, int*);
  template <class T> friend __global__ void fill(T*);
};
__global__ void reveal(Secret secret, int* out) { *out = secret.value; }

#define UNROLL #pragma unroll
#define UNROLL_TWICE _Pragma("unroll 2")
__device__ __noinline__ float sum(const float* p, int n) {
  float total = 0;
  UNROLL
  for (int i = 0; i < 4; ++i) total += p[i];
  UNROLL_TWICE
  for (int i = 0; i < n; ++i) total += p[i];
#pragma unroll
  total += 1;
  return total;
}

__global__ void tiles(const float4* in, float* out) {
  __shared__ alignas(16) float fixed[128];
  __shared__ alignas(float4) float typed[128];
  extern __shared__ float pool[] alignas(16);
  reinterpret_cast<float4*>(fixed)[threadIdx.x] = in[0];
  reinterpret_cast<float4*>(typed)[threadIdx.x] = in[1];
  reinterpret_cast<float4*>(pool)[threadIdx.x] = in[2];
  asm("add.f32 %0, %1, %1;" : "=f"(*out) : "f"(fixed[0] + typed[0] + sum(pool, 8)));
}

#define INPUT(x) "r"(x)
__global__ void lenient(int* p, int v) {
  asm volatile("st.u32 [%1], %0;" ::"r"(v) "l"(p) : "memory");
  asm volatile("st.u32 [%1], %0;" ::"r"(v)"l"(p) : "memory");
  asm volatile("st.u32 [%1], %0;" ::INPUT(v), "l"(p) : "memory");
  switch (v) {
    case 0: int skipped = 1; *p = skipped; break;
    case 1: break;
  }
}
int first_of(int count) {
  int values[count] = {1};
  return values[0];
}

#define ANYWHERE __host__ __device__
#define PASS_ON(...) __VA_ARGS__
template <class Body> __global__ void each(Body body) { body(); }
template <class Body> struct Task { Task(Body) {} };
struct Lambdas {
  [[nodiscard]] ANYWHERE int size() const { return 1; }
  void in_a_member(float* p) {
    each<<<1, 1>>>([=] ANYWHERE() { *p = 1; });
    PASS_ON(each<<<1, 1>>>([p] __device__ { *p = 2; }));
  }
};
void in_what_could_be_a_declaration(float* p) {
  Task task([=] __device__() mutable { ++p; });
  int(([=] ANYWHERE() { return 1; })());
}

template <int N> struct Count { static constexpr int value = N; };
template <class T> struct Stream {};
template <class T> Stream<T>& operator<<(Stream<T>&, int);
template <> Stream<int>& operator<< <int>(Stream<int>&, int);

#define LAUNCH(kernel, ...) kernel<<<1, 32>>>(__VA_ARGS__)
void launch(float* p, int n, void (*chosen)(float*)) {
  declared << <1, 32 >> > (p);
  declared<< < n >> 5, Count<Count<32>::value>::value, 0, nullptr >> >(p);
  fill<float> << <dim3(n < 4 ? 1 : 2),
      32 >> > (p);
  LAUNCH(declared, p);
  chosen<<<1, 1>>>(p);
  std::vector<std::vector<std::vector<int>>> nested;
}

struct Texel { float u, v; };
__device__ int leaves_early(int x) { if (x) return; return 1; }
__global__ void aligned_after_a_type_name(int4* out, void* raw) {
  __shared__ Texel alignas(16) texels[8];
  __shared__ bool alignas(16) flags[16];
  Texel named alignas(16) [2] = {};
  out[leaves_early(0)] = *reinterpret_cast<int4*>(texels);
  out[2] = *reinterpret_cast<int4*>(flags);
  out[3] = *reinterpret_cast<int4*>(named);
  out[4] = *static_cast<int4*>(raw + 16);
}
void sizes_in_braces(int4* out, unsigned n) {
  aligned_after_a_type_name<<<{n, 2}, {4, 4}>>>(out, out);
  aligned_after_a_type_name << <1, {4, 4} >> > (out, out);
}
