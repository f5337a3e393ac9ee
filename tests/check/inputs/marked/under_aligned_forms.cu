struct Rgba { unsigned char r, g, b, a; };    // expect: under-aligned
typedef struct { float re, im; } Sample;      // expect: under-aligned
struct Fieldwise { float x, y, z, w; };       // expect: under-aligned
struct InArguments { int a, b; };             // expect: under-aligned
struct InHelper { float v[4]; };              // expect: under-aligned
template <class T> struct Two { T a, b; };    // expect: under-aligned
struct Partly { float x, y, z, w; };
struct CopiedForOne { float x, y, z, w; };
struct OnlyShared { float x, y; };
struct ByValue { float x, y; };
struct Settings { float scale, bias; };
#pragma pack(push, 1)
struct Wire { int a, b; };
#pragma pack(pop)
struct Arguments { InArguments* data; };

__device__ InHelper fetch(const InHelper* from, int i) { return from[i]; }
template <class T> __global__ void copy(const T* in, T* out) { out[threadIdx.x] = in[threadIdx.x]; }
template __global__ void copy(const Two<double>*, Two<double>*);
template __global__ void copy(const Wire*, Wire*);
template __global__ void copy(const float3*, float3*);

__global__ void moves(Rgba* pixels, Sample* samples, const Fieldwise* fields, Arguments arguments,
                      const InHelper* helped, float* out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    pixels[i] = Rgba{1, 2, 3, 4};
    Sample* mine = samples + i;
    const Sample sample = *mine;
    out[i] = sample.re * sample.im + fields[i].x + fields[i].y + fields[i].z + fields[i].w + fetch(helped, i).v[0];
    if (i > 1000) arguments.data[i] = arguments.data[i - 1];
  }
}

__global__ void does_not(const Partly* partly, const CopiedForOne* copied, ByValue value, const Settings* settings,
                         float* out) {
  __shared__ OnlyShared tile[32];
  OnlyShared* slot = tile + threadIdx.x;
  *slot = tile[0];
  CopiedForOne one = copied[threadIdx.x];
  ByValue again = value;
  out[threadIdx.x] = partly[threadIdx.x].x + one.y + again.x * again.y + settings->scale + settings->bias;
}
