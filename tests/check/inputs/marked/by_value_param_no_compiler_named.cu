// flags: --extended-lambda
#include <cuda.h>

struct alignas(16) Pair { double a, b; };
struct alignas(128) Line { char bytes[128]; };
struct Particle { float4 position; };

double sum(Pair p);                                                       // expect: by-value-param
__host__ __device__ void touch(Line line);                                // expect: by-value-param
__global__ void tile(const __grid_constant__ CUtensorMap map, int* out);  // expect: by-value-param
float length(float4 v);
float height(Particle p);

__device__ char first(Line line) { return line.bytes[0]; }
__global__ void inside(const Line* lines, char* out) {
  auto last = [](Line line) { return line.bytes[127]; };
  *out = last(*lines);
}
void make() { auto on_device = [] __device__(Line line) { return line.bytes[1]; }; }
