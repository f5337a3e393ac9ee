__device__ int add(int a, int b) { return a + b; }
__device__ int sum(const int& a, const int& b) { return a + b; }
__device__ float4 at(const float* p, int i) { return *(const float4*)(p + i); }

__global__ void nested_calls(const float* in, float4* out) {
  const int one = 1, three = 3, row = threadIdx.x * 4;
  out[0] = at(in, add(3, add(row, 1)));
  out[1] = at(in, sum(three, add(row, sum(one, row))));
  out[2] = *(const float4*)(in + add(threadIdx.x, add(4, 4)));  // expect: misaligned-cast
}

__global__ void captures(const float* in, float4* out) {
  int i = threadIdx.x * 4;
  const auto early = [=] { return at(in, i); };
  auto count = [=]() mutable { return ++i; };
  count();
  out[0] = at(in, i);
  i = threadIdx.x;
  out[1] = early();
  const auto shifted = [p = in + 1] { return at(p, 3); };
  out[2] = shifted();
  const auto late = [=] { return *(const float4*)(in + i); };  // expect: misaligned-cast
  [&] { i *= 4; }();
  out[3] = late();
  out[4] = at(in, i);
}

__global__ void through_a_pointer(const float* in, float4* out) {
  int i;
  int* alias = &i;
  i = threadIdx.x;
  *alias *= 4;
  out[0] = at(in, i);
}
