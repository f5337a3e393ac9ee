struct Point { float x, y, z; };

__global__ void guarded(const Point* from, Point* to, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  to[i] = from[i];  // warp-access guarded 12
}
__global__ void grid_stride(const Point* from, Point* to, int count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    to[i] = from[i];  // warp-access grid_stride 12
}
__global__ void shifted(const Point* from, Point* to) {
  to[threadIdx.x + 1] = from[threadIdx.x];  // warp-access shifted 12
}
__global__ void beyond_the_guard(const Point* from, Point* to, int count, int frames) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  for (; i < count * frames; i += count) to[i] = from[i];  // warp-access beyond 12
}
__global__ void below_zero(const Point* from, Point* to, int count, int first) {
  const int i = first + threadIdx.x;
  if (i < count) to[i] = from[i];  // warp-access below_zero 12
}
__global__ void sparse(const Point* from, Point* to, const int* wanted) {
  if (wanted[threadIdx.x] != 0) to[threadIdx.x] = from[threadIdx.x];  // warp-access sparse 12  // stops sparse: together
}
__host__ __device__ void anywhere(const Point* from, Point* to, int i) {
  to[i] = from[i];  // warp-access anywhere 12  // stops anywhere: also compiled for the host
}
