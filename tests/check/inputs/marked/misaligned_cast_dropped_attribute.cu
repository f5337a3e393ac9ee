// Each of these arrays is aligned on Linux. MSVC ignores GCC's attribute, or is given an empty macro in its place.
#if defined(_MSC_VER)
#define GCC_ONLY_ALIGN(bytes)
#define PORTABLE_ALIGN(bytes) __declspec(align(bytes))
#else
#define GCC_ONLY_ALIGN(bytes) __attribute__((aligned(bytes)))
#define PORTABLE_ALIGN(bytes) __attribute__((aligned(bytes)))
#endif

struct Sample {
  int tag;
  GCC_ONLY_ALIGN(16) float values[4];
};

__global__ void copy(float4* out, const Sample* samples) {
  GCC_ONLY_ALIGN(16) __shared__ float first[4];
  [[gnu::aligned(16)]] float second[4] = {};
  PORTABLE_ALIGN(16) __shared__ float third[4];
  out[0] = *(float4*)first;   // expect: misaligned-cast
  out[1] = *(float4*)second;  // expect: misaligned-cast
  out[2] = *(float4*)third;
  out[3] = *(const float4*)samples->values;  // expect: misaligned-cast
}
