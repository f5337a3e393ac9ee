struct Body {
  float x, y, z, mass;
};

__global__ void weigh(const Body* bodies, float* out) { out[threadIdx.x] = bodies[threadIdx.x].mass; }

int main() { weigh<<<1, 32>>>(nullptr, nullptr); }
