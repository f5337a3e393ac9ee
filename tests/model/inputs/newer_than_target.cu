// redux needs sm_80. nvcc does not notice when it only embeds PTX.
extern "C" __global__ void fill(unsigned* out) { asm("redux.sync.add.u32 %0, %0, -1;" : "+r"(out[threadIdx.x])); }
