#include <cstdio>

struct Point { double x, y; };  // align Point 16 accesses=[{"file":"main.cu","line":5}]
struct Box { int atoms; Point size; };
__global__ void scale(Point* points, const Box* boxes) { points[threadIdx.x].x *= boxes[blockIdx.x].size.x; }

struct Corner { double x, y; };  // align Corner 16 accesses=[{"file":"main.cu","line":5}]
struct Saved { int version; Corner corner; };  // stops Corner: hands its raw bytes to 'fwrite'

int main() {
  const Box box = {2, {1, 1}};
  Box* boxes;
  cudaMalloc(&boxes, 4 * sizeof(Box));
  cudaMemcpy(boxes + 1, &box, sizeof box, cudaMemcpyHostToDevice);
  const Saved saved{};
  fwrite(&saved, sizeof saved, 1, stdout);
}
