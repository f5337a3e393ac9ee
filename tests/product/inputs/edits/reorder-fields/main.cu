#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "third_party/plain_io.hpp"

struct Body {  // reorder-fields Body 16
  char kind;  // 0 or 1
  // In kilograms.
  double mass;
  float x, y;
  char flags;
  double charge;
};
__global__ void weigh(Body* bodies) { bodies[threadIdx.x].mass += bodies[threadIdx.x].kind; }
void simulate(int n) {
  const size_t bytes = n * sizeof(Body);
  Body* host = (Body*)malloc(bytes);
  host[0] = {};
  if (scanf("%lf", &host[0].mass) != 1) return;
  std::vector<Body> sorted(host, host + n);
  std::sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) { return a.mass < b.mass; });
  Body* device;
  cudaMalloc((void**)&device, bytes);
  cudaMemcpy(device, sorted.data(), bytes, cudaMemcpyHostToDevice);
  weigh<<<1, n>>>(device);
#ifdef VERBOSE
  printf("%g\n", host[0].mass);
#endif
  Body* spare;
  cudaMalloc(&spare, bytes);
  cudaFree(device);
  free(host);
}

struct Located { char a; double b; char c; };  // reorder-fields Located 8
static_assert(offsetof(Located, b) == 8);  // stops Located: takes offsetof
struct Saved { char a; double b; char c; };  // reorder-fields Saved 8
void write_all(const void* data, size_t bytes) { fwrite(data, bytes, 1, stdout); }  // stops Saved: 'fwrite'
void save(const Saved& saved) { write_all(&saved, sizeof saved); }
struct Mapped { char a; double b; char c; };  // reorder-fields Mapped 8
double peek(void* mapping) { return static_cast<Mapped*>(mapping)->b; }  // stops Mapped: casts other memory to it
struct Chained { char a; double b; char c; Chained() : a(1), b(a), c(0) {} };  // reorder-fields Chained 8  // stops Chained: one field after another
struct Held { char a; double b; char c; };  // reorder-fields Held 8
struct Holder { Held held; int after; };  // stops Held: whose layout would change
struct Uploaded { char a; double b; char c; };  // reorder-fields Uploaded 8
void upload(Uploaded* to, const char* bytes) { cudaMemcpy(to, bytes, sizeof *to, cudaMemcpyDefault); }  // stops Uploaded: 'cudaMemcpy'
struct Sized { char a; double b; char c; };  // reorder-fields Sized 8
void copy(Sized* to, const Sized* from, int n) { cudaMemcpy(to, from, 24 * n, cudaMemcpyDefault); }  // stops Sized: gives its size as a number
struct Counted { char a; double b; char c; };  // reorder-fields Counted 8
int per_page() { return 4096 / sizeof(Counted); }  // stops Counted: computes with its size
struct Measuring { char a; double b; char c; };  // reorder-fields Measuring 8
float last_of_six() { return ((float*)malloc(sizeof(Measuring)))[5]; }  // stops Measuring: uses its memory as 'float'
struct Walked { float a; double b; float c; };  // reorder-fields Walked 8
float third(const Walked& walked) { return (&walked.a)[4]; }  // stops Walked: from one field to another
struct Hashed { char a; double b; char c; };  // reorder-fields Hashed 8
char first_byte(const void* data) { return *(const char*)data; }  // stops Hashed: uses its memory as 'char'
char hash(const Hashed& hashed) { return first_byte(&hashed); }
struct Emplaced { char a; double b; char c; };  // reorder-fields Emplaced 8
void add(std::vector<Emplaced>& all) { all.emplace_back(1, 2.5, 7); }  // stops Emplaced: by position
struct Probed { char a; double b; char c; };  // reorder-fields Probed 8
#ifndef NDEBUG
Probed probe = {1, 2, 3};  // stops Probed: in code that this build leaves out
#endif
struct Read { char a; double b; char c; };  // reorder-fields Read 8
bool load(Read& record) { return read_plain(record, stdin); }
struct Scripted { char a; double b; char c; };  // reorder-fields Scripted 8
extern "C" int kind_of(const Scripted* record) { return record->c; }  // stops Scripted: extern "C"
// aligned-check: ignore[under-aligned] The file format fixes this layout.
struct Fixed { char a; double b; char c; };  // reorder-fields Fixed 8  // stops Fixed: 'aligned-check: ignore'
struct Ordered { char a; double b; char c; auto operator<=>(const Ordered&) const = default; };  // reorder-fields Ordered 8  // stops Ordered: in their order

int main() { simulate(1); }
