// A class carves one allocation into ints and doubles. After an odd number of ints, the doubles are 4 bytes off.
__global__ void weigh(const int* which, const double* weight, double* out) { out[which[threadIdx.x]] = weight[threadIdx.x]; }

struct Updater {
  char* fused = nullptr;
  void run(int count, double* out) {
    cudaMalloc(&fused, count * (sizeof(int) + sizeof(double)));
    double* weight = reinterpret_cast<double*>(fused + sizeof(int) * count);  // expect: misaligned-cast
    weigh<<<1, count>>>(reinterpret_cast<int*>(fused), weight, out);
  }
  void run_widest_first(int count, double* out) {
    cudaMalloc(&fused, count * (sizeof(int) + sizeof(double)));
    weigh<<<1, count>>>(reinterpret_cast<int*>(fused + sizeof(double) * count), reinterpret_cast<double*>(fused), out);
  }
};
void update(double* out) {
  Updater().run(7, out);
  Updater().run_widest_first(7, out);
}

class Pool {
 public:
  explicit Pool(int count) : count_(count) { cudaMalloc((void**)&bytes_, 4096); }
  void run(double* out) const {
    weigh<<<1, 32>>>((int*)bytes_, (double*)(bytes_ + 4 * count_), out);  // expect: misaligned-cast
  }
  void run_rounded(double* out) {
    count_ += count_ % 2;
    weigh<<<1, 32>>>((int*)bytes_, (double*)(bytes_ + 4 * count_), out);
  }
  // Only other files call these.
  void run_after_header(double* out, size_t items);
  void run_if_even(double* out);

 private:
  char* bytes_;
  int count_;
};
void Pool::run_after_header(double* out, size_t items) {
  if (items == 0) return;
  weigh<<<1, 32>>>((int*)bytes_, (double*)(bytes_ + 12), out);  // expect: misaligned-cast
}
void Pool::run_if_even(double* out) {
  if (count_ % 2 != 0) return;
  weigh<<<1, 32>>>((int*)bytes_, (double*)(bytes_ + 4 * count_), out);
}
void use_pools(double* out) {
  Pool odd(5), rounded(5);
  odd.run(out);
  rounded.run_rounded(out);
}

struct Resized {
  char* bytes;
  int count = 3;
  void resize();
  void run(double* out) { weigh<<<1, 32>>>((int*)bytes, (double*)(bytes + 4 * count), out); }
};
void use_resized(double* out) {
  Resized buffer;
  cudaMalloc(&buffer.bytes, 4096);
  buffer.resize();
  buffer.run(out);
}

struct ResizedByLambda {
  char* bytes;
  int count = 3;
  void run(double* out) {
    cudaMalloc(&bytes, 4096);
    [this] { count = 4; }();
    weigh<<<1, 32>>>((int*)bytes, (double*)(bytes + 4 * count), out);
  }
};
void use_lambda(double* out) { ResizedByLambda().run(out); }
