#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

#define CHECK(call) if ((call) != cudaSuccess) exit(1)
#define ALLOCATE(array, bytes) CHECK(cudaMalloc((void**)&array, bytes))

struct Vec {
  float x, y, z;
  __device__ Vec& operator+=(const Vec& other) { x += other.x, y += other.y, z += other.z; return *this; }
};
struct Body {
  Vec position, velocity;
  double mass;
  short history[3];
  __device__ double weight() const { return 9.81 * mass; }
  __device__ void age(int step) { history[step % 3] += 1; }
};

__device__ float distance(const Body& a, const Body& b) { return fabsf(a.position.x - b.position.x); }
__device__ void push(Body& body, float force) { body.velocity.x += force; }
template <class T>
__device__ T identity(T value) { return value; }

__global__ void advance(const Body* __restrict__ from, Body to[], int n, int step) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  auto next = from[i];  // split-fields Body
  push(next, 1);
  to[i] = identity(from[i]);
  Body& own = to[i];
  own.position += next.velocity;
  push(own, distance(from[i], from[(i + 1) % n]));
  const Body* last = &from[n - 1];
  own.mass += last->weight() + (last - from);
  to[i].age(step);
  atomicAdd(&to[i].velocity.y, own.history[1]);
}

template <class T>
T* to_device(const std::vector<T>& host) {
  T* device = nullptr;
  cudaMalloc(&device, host.size() * sizeof(T));
  cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice);
  return device;
}
template <class T>
std::vector<T> to_host(const T* device, int n) {
  std::vector<T> host(n);
  cudaMemcpy(host.data(), device, n * sizeof(T), cudaMemcpyDeviceToHost);
  return host;
}
void release(void* memory) { cudaFree(memory); }

struct Sorted { float key, value; };
__global__ void rank(Sorted* all) { all[threadIdx.x].key += 1; }  // split-fields Sorted
void sort() {
  Sorted* all;
  cudaMalloc(&all, 64);
  rank<<<1, 8>>>(all);
  cudaMemcpy2D(all, 8, all + 4, 8, 8, 1, cudaMemcpyDefault);  // stops Sorted: hands 'all' to 'cudaMemcpy2D'
}

struct Walked { float a, b; };
__global__ void walk(Walked* all) { (&all[threadIdx.x].a)[1] = 0; }  // split-fields Walked  // stops Walked: may step to other fields

struct Carved { float a, b; };
__global__ void clear(Carved* all) { all[threadIdx.x].a = 0; }  // split-fields Carved
void carve(char* pool) { clear<<<1, 8>>>((Carved*)(pool + 64)); }  // stops Carved: a cast of other memory

struct Named { char name[8]; int score; };
__global__ void greet(Named* all) { printf("%s", all[threadIdx.x].name); }  // split-fields Named  // stops Named: as a pointer

struct Dumped { float a, b; };
__global__ void dump(Dumped* all) {
  all[threadIdx.x].a = 0;  // split-fields Dumped
#ifdef DUMP
  printf("%g", ((float*)all)[1]);  // stops Dumped: in code that this build leaves out
#endif
}

struct Linked { float a, b; __device__ void pull(const Linked& other) { a += 1, b += other.a; } };
__global__ void pull(Linked* all) { all[threadIdx.x].pull(all[0]); }  // split-fields Linked  // stops Linked: a copy is not shown to serve

struct Loaded { float a, b; };
__global__ void by_name(Loaded* all) { all[threadIdx.x].a = 0; }  // split-fields Loaded  // stops Loaded: from no allocation

struct Moved { float a, b; };
template <class T>
void move_down(T* to, const T* from) { cudaMemcpy(to, from, sizeof(T), cudaMemcpyDefault); }
__global__ void reset(Moved* all) { all[threadIdx.x].a = 0; }  // split-fields Moved
void shift(Moved* all) { cudaMalloc(&all, 64), reset<<<1, 8>>>(all); move_down(all, all + 1); }  // stops Moved: two pointers

int main(int count, char**) {
  const int n = count > 1 ? 77 : 1000;
  std::vector<Body> host(n);
  for (int i = 0; i < n; ++i) host[i].position.x = host[i].mass = i % 17;
  Body *now = to_device(host), *first = host.data(), *next;
  ALLOCATE(next, n * sizeof *next);
  for (int step = 0; step < 4; ++step) {
    advance<<<(n + 127) / 128, 128>>>(now, next, n, step);
    std::swap(now, next);
  }
  CHECK(cudaMemcpy(first, (const void*)(now + 5), sizeof(Body), cudaMemcpyDeviceToHost));
  double sum = first->mass;
  for (const Body& body : to_host(now, n)) sum += body.position.x + body.velocity.y + body.mass + body.history[0];
  printf("%.3f\n", sum);
  if (next != NULL) cudaFree(next);
  release(now);
}
