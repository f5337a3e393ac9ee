#define SIDE 32

__global__ void transpose(float* data) {
  __shared__ float plain[SIDE][SIDE];  // pad-rows plain
  atomicAdd(&plain[threadIdx.y][threadIdx.x], data[threadIdx.x]);
  __syncthreads();
  data[threadIdx.x] = plain[threadIdx.x][threadIdx.y];
}

__global__ void in_strips(float* data, int width) {
  __shared__ float strips[SIDE][SIDE];  // pad-rows strips
  if (blockIdx.x * SIDE + threadIdx.x >= width) return;
  for (int i = 0; i < SIDE; i += 8) strips[threadIdx.y + i][threadIdx.x] = data[i];
  __syncthreads();
  for (int i = 0; i < SIDE; i += 8) data[i] = strips[threadIdx.x][threadIdx.y + i];
}

__global__ void in_halves(float* data) {
  __shared__ float halves[16][16];  // pad-rows halves
  int column, i, j;
  if (threadIdx.x < 16) {
    column = threadIdx.x;
    for (i = 0; i < 8; i++) halves[i][column] = data[i];
  } else {
    column = threadIdx.x - 16;
    for (i = 8; i < 16; i++)
      for (j = 0; j < i; j++) halves[i][column] += halves[column][j];
  }
}

__global__ void filled_flat(float* data) {
  __shared__ float flat[32][32];  // pad-rows flat
  for (int k = threadIdx.x; k < 32 * 32; k += 32) flat[0][k] = data[k];  // stops flat: not shown to stay below 32
  __syncthreads();
  data[threadIdx.x] = flat[threadIdx.x][1];
}

__global__ void launched_wide(float* data) {
  __shared__ float wide[32][32];  // pad-rows wide
  wide[0][threadIdx.x] = data[threadIdx.x];  // stops wide: not shown to stay below 32
}

__global__ void with_halo(float* data) {
  __shared__ float halo[32][32];  // pad-rows halo
  const int x = threadIdx.x;
  data[x] = halo[1][x - 1];  // stops halo: not shown to stay below 32
}

__global__ void filtered(float* data) {
  __shared__ float apron[4][36];  // pad-rows apron
  for (int j = -2; j <= 2; ++j) data[threadIdx.x] += apron[1][threadIdx.x + 2 + j];
}

__global__ void by_address(float* data) {
  __shared__ float lent[32][32];  // pad-rows lent
  data[0] = (&lent[0][0])[threadIdx.x];  // stops lent: takes its address or size
}

__global__ void debugged(float* data) {
  __shared__ float dumped[32][32];  // pad-rows dumped
  dumped[threadIdx.x][0] = data[0];
#ifdef DUMP
  data[threadIdx.x] = dumped[0][32 * threadIdx.x];  // stops dumped: in code that this build leaves out
#endif
}

__global__ void sized_at_launch(float* data) {
  extern __shared__ float dynamic[][32];  // pad-rows dynamic  // stops dynamic: leaves its size to the launch
  data[0] = dynamic[threadIdx.x][0];
}

int main(int count, char**) {
  dim3 block(SIDE, 8);
  void (*chosen)(float*, int) = in_strips;
  chosen<<<1, block>>>(nullptr, count);
  in_halves<<<1, 2 * 16>>>(nullptr);
  filled_flat<<<1, 32>>>(nullptr);
  launched_wide<<<1, 32>>>(nullptr);
  launched_wide<<<1, 32 * count>>>(nullptr);
  with_halo<<<1, 32>>>(nullptr);
  filtered<<<1, 32>>>(nullptr);
}
