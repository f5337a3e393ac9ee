struct Table { float entries[64]; };

__device__ float look_up(const Table* table, int i) { return table->entries[i]; }
__global__ void gather(Table lent, float* out);
__global__ void gather(Table lent, float* out) {  // grid-constant lent
  out[0] = look_up(&lent, threadIdx.x) + lent.entries[2];
}

__global__ void scratch(Table changed, float* out) {  // grid-constant changed
  changed.entries[threadIdx.x] = 1;  // stops changed: may change the parameter
  out[0] = changed.entries[1];
}

__device__ void clear(const Table& table) {
  const_cast<Table&>(table).entries[0] = 0;  // stops cast: through its address
}
__global__ void cast_away(Table cast, float* out) {  // grid-constant cast
  clear(cast);
  out[0] = cast.entries[threadIdx.x];
}

__global__ void debugged(Table reset, float* out) {  // grid-constant reset
#ifdef RESET
  reset.entries[0] = 0;  // stops reset: in code that this build leaves out
#endif
  out[0] = reset.entries[threadIdx.x];
}
