#include <cstdio>

constexpr int walkers = 64, steps = 70;

struct Step { float x, y; };

struct Walk {
  Step path[steps];
  float length;
};

struct Crowd {
  int round;
  Walk walks[walkers];
};

__device__ float size_of(const Step* step) { return fabsf(step->x) + fabsf(step->y); }

__global__ void measure(Crowd* crowd) {
  Walk* own = &crowd->walks[threadIdx.x];
  own->length = crowd->round;
  for (int k = 0; k < steps; ++k) own->length += size_of(&own->path[k]);  // split-fields Walk
}

__global__ void reverse(const Crowd* from, Crowd* to) { to->walks[threadIdx.x] = from->walks[walkers - 1 - threadIdx.x]; }
__global__ void shift(Crowd* crowd) { crowd[1].walks[threadIdx.x] = crowd[0].walks[threadIdx.x / 2]; }
__global__ void lengthen(Walk* walks) { walks[threadIdx.x].length += threadIdx.x; }

struct Saved { float a, b; };
struct Archive { Saved entries[8]; };
__global__ void archive(Archive* all) { all->entries[threadIdx.x].a = 1; }  // split-fields Saved

struct Looped { float a, b; };
struct Ring { Looped links[8]; };
__global__ void loop(Ring* ring) {
  ring->links[threadIdx.x].a = 1;  // split-fields Looped
  for (Looped& link : ring->links) link.b = 2;  // stops Looped: as a whole
}

struct Twin { float a, b; };
struct Twins { Twin left[8], right[8]; };  // stops Twin: more than a type and a length
__global__ void pair_up(Twins* twins) { twins->left[threadIdx.x].a = 1; }  // split-fields Twin

void never_called(FILE* file) {
  Archive kept;
  fwrite(&kept, sizeof kept, 1, file);  // stops Saved: fwrite
}

int main(int count, char**) {
  static Crowd host;
  host.round = count;
  for (int i = 0; i < walkers; ++i) {
    for (int k = 0; k < steps; ++k) host.walks[i].path[k] = {float(i * count - k), float(k % 5)};
  }
  Crowd* crowds;
  cudaMalloc(&crowds, 2 * sizeof(Crowd));
  cudaMemcpy(crowds, &host, sizeof(Crowd), cudaMemcpyHostToDevice);
  measure<<<1, walkers>>>(crowds);
  shift<<<1, walkers>>>(crowds);
  reverse<<<1, walkers>>>(crowds + 1, crowds);
  lengthen<<<1, walkers>>>(crowds->walks);
  cudaMemcpy(&host, crowds, sizeof(Crowd), cudaMemcpyDeviceToHost);
  double total = 0;
  for (int i = 0; i < walkers; ++i) total += (i + 1) * (host.walks[i].length + host.walks[i].path[i].x);
  printf("%.1f\n", total);
}
