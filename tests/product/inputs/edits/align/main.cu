#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <vector>

typedef struct { float real, imag; } compx;  // align compx 8
float norm(compx z) { return z.real * z.real + z.imag * z.imag; }
__global__ void scale(compx* data, compx factor) { data[threadIdx.x].real *= factor.real; }

template <class T>
struct Pair { T first, second; };  // align Pair<double> 16
static_assert(sizeof(Pair<float>) == 8 && alignof(Pair<float>) == 4 && sizeof(Pair<double>) == 16);

struct Allocated { float a, b, c, d; };  // align Allocated 16
void* checked_malloc(size_t bytes) { return bytes > 0 ? malloc(bytes) : nullptr; }
void allocate_on_device(void** pointer, size_t bytes) { cudaMalloc(pointer, bytes); }
struct Buffers { Allocated* device; void* untyped; };
void allocate(int n, int row) {
  Buffers buffers;
  allocate_on_device((void**)&buffers.device, n * sizeof(Allocated));
  size_t pitch;
  cudaMallocPitch(&buffers.untyped, &pitch, n * sizeof(Allocated), n);
  Allocated* in_row = (Allocated*)((char*)buffers.untyped + row * pitch);
  char* bytes = static_cast<char*>(checked_malloc(n * sizeof(Allocated)));
  Allocated* later = reinterpret_cast<Allocated*>(bytes + row * sizeof(Allocated));
  std::vector<Allocated> listed(n);
  auto owned = std::make_unique<Allocated[]>(n);
  *in_row = *later = listed[0] = owned[0] = buffers.device[1];
#ifdef DEBUG
  printf("%g\n", later[0].a);
  cudaMemcpy(later, in_row, sizeof(Allocated), cudaMemcpyDefault);
#endif
#if 0
  later = (Allocated*)(bytes + 1);
#endif
}

#ifdef OTHER_TYPES
struct alignas(16) Chosen { double a, b; };
#else
struct Chosen { double a, b; };  // align Chosen 16
#endif

struct Inner { float a, b, c, d; };  // align Inner 16
struct Outer { float before; Inner inner; };  // stops Inner: whose layout would change

struct Viewed { float a, b; };  // align Viewed 8
float view(float* numbers) { return reinterpret_cast<Viewed*>(numbers)->a; }  // stops Viewed: a caller of 'view'

struct Payload { float a, b, c, d; };  // align Payload 16
float on_message(void* payload) { return static_cast<Payload*>(payload)->a; }  // stops Payload: may be no multiple of 16
float receive() { return on_message(static_cast<char*>(malloc(100)) + 4); }

struct Placed { float a, b, c, d; };  // align Placed 16
struct Arena {
  std::vector<char> bytes = std::vector<char>(4096);
  size_t used = 0;
  void* take(size_t count) { return &bytes[(used += count) - count]; }
  template <class T>
  T* make() { return new (take(sizeof(T))) T(); }  // stops Placed: casts other memory to it
};
struct Pooled { float a, b, c, d; };  // align Pooled 16
float carve(Arena& arena) {
  Pooled* pooled = (Pooled*)arena.take(sizeof(Pooled));  // stops Pooled: casts other memory to it
  return pooled->a + arena.make<Placed>()->a;
}

struct AfterHeader { float a, b, c, d; };  // align AfterHeader 16
struct Header { int offset = 16; };
float load(FILE* file) {
  Header header;
  char* data = (char*)malloc(256);
  if (fread(&header, sizeof header, 1, file) != 1) return 0;
  return ((AfterHeader*)(data + header.offset))->a;  // stops AfterHeader: may be no multiple of 16
}

struct Smuggled { float a, b, c, d; };  // align Smuggled 16
float smuggle() {
  union { char* bytes; Smuggled* typed; } either;
  either.bytes = (char*)malloc(64) + 4;
  return either.typed->a;  // stops Smuggled: may be no multiple of 16
}

struct Redirected { float a, b, c, d; };  // align Redirected 16
void suballocate(void** pointer) { *pointer = (char*)malloc(64) + 4; }
float redirect() {
  Redirected* target;
  suballocate((void**)&target);
  return target->a;  // stops Redirected: may be no multiple of 16
}

struct Odd { float a, b, c, d; };  // align Odd 16
template <class T>
struct OddAllocator {
  using value_type = T;
  T* allocate(size_t n) { return (T*)((char*)malloc(n * sizeof(T) + 4) + 4); }  // stops Odd: may be no multiple of 16
  void deallocate(T* pointer, size_t) { free((char*)pointer - 4); }
};
size_t with_allocator() { return std::vector<Odd, OddAllocator<Odd>>(3).size(); }

struct Saved { float a, b, c, d; };  // align Saved 16
#ifdef WITH_CHECKPOINTS
struct Checkpoint { int step; Saved state; };  // stops Saved: in code that this build leaves out
#endif

struct Shifted { float a, b, c, d; };  // align Shifted 16
float shift() {
  size_t skipped = 0;
#ifdef WITH_TAG
  skipped += 4;  // stops Shifted: in code that this build leaves out
#endif
  return ((Shifted*)((char*)malloc(64) + skipped))->a;
}

struct Exported { float a, b; };  // align Exported 8
extern "C" float first_of(const Exported* exported) { return exported->a; }  // stops Exported: extern "C"

struct Borrowed { float a, b; };  // align Borrowed 8
Borrowed* from_a_library();
float borrow() { return from_a_library()->a; }  // stops Borrowed: no file that was read defines

struct Launched { float a, b; };  // align Launched 8
__global__ void clear(Launched* all) { all[threadIdx.x] = {}; }
void launch(void* memory) { cudaLaunchKernel((void*)clear, 1, 1, &memory); }  // stops Launched: casts a function

struct Numbered { float a, b, c, d; };  // align Numbered 16
float at(size_t address) { return ((Numbered*)address)->a; }  // stops Numbered: from an integer

struct Paired { float a, b, c, d; };  // align Paired 16
size_t record_size() { return sizeof(std::pair<int, Paired>); }  // stops Paired: whose layout would change

struct Reported { double a, b; };  // align Reported 16
void report() { printf("%zu\n", alignof(Reported)); }  // stops Reported: depends on its alignment

struct DeviceOnly {  // align DeviceOnly 16  // stops DeviceOnly: gives it 8 bytes
  float a, b;
#ifdef __CUDA_ARCH__
  float c, d;
#endif
};

int main() {}
