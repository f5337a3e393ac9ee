struct InALoop { float x, y; };     // expect: under-aligned
struct InConstant { float x, y; };  // expect: under-aligned
struct SetLater { float x, y; };    // expect: under-aligned
struct InShared { float x, y; };

template <class T>
struct View {
  __device__ T* begin() const { return data; }
  __device__ T* end() const { return data + count; }
  T* data;
  int count;
};
__constant__ View<InConstant> table;

__global__ void kernel(View<InALoop> all, SetLater* raw, float* sum) {
  for (InALoop each : all) *sum += each.x * each.y;
  table.data[threadIdx.x] = {};
  View<SetLater> later;
  later.data = raw;
  later.data[threadIdx.x] = {};
  __shared__ InShared tile[32];
  for (InShared each : View<InShared>{tile, 32}) *sum += each.x * each.y;
}
