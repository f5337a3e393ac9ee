// flags: -arch=sm_100
// From sm_100 on, one access moves 32 bytes.
struct alignas(16) Quad { double v[4]; };  // expect: under-aligned
struct alignas(32) Whole { double v[4]; };
struct alignas(16) Triple { double v[6]; };

__global__ void copy(Quad* quads, Whole* wholes, Triple* triples) {
  quads[threadIdx.x] = quads[threadIdx.x + 32];
  wholes[threadIdx.x] = wholes[threadIdx.x + 32];
  triples[threadIdx.x] = triples[threadIdx.x + 32];
}
