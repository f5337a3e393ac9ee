struct Pair { double first, second; };
__global__ void set_pairs(Pair* out) { out[threadIdx.x] = {1, 2}; }
__global__ void set_bytes(char* out, int step) { out[threadIdx.x * step] = 1; }
