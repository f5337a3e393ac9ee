#include <cstdio>
#include <vector>

struct Ray { float origin, direction, energy; int bounces; };

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(const std::vector<T>& host) : count_(host.size()) {
    cudaMalloc((void**)&data_, count_ * sizeof(T));
    cudaMemcpy(data_, host.data(), count_ * sizeof(T), cudaMemcpyHostToDevice);
  }
  ~DeviceArray() { cudaFree(data_); }
  T* data() const { return data_; }
  std::vector<T> download() const {
    std::vector<T> host(count_);
    cudaMemcpy(host.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost);
    return host;
  }

 private:
  T* data_ = nullptr;
  size_t count_;
};

template <class T>
void allocate(T*& array, size_t count) {
  cudaMalloc(&array, count * sizeof(T));
  cudaMemset(array, 0, count * sizeof(T));
}
cudaError_t allocate_bytes(void** array, size_t bytes) { return cudaMalloc(array, bytes); }
template <class T>
void upload(T* to, const std::vector<T>& from) { cudaMemcpy(to, from.data(), from.size() * sizeof(T), cudaMemcpyDefault); }

__global__ void trace(Ray* rays, Ray* spare, const float3* lights, float* path, int depth) {
  const int i = threadIdx.x;
  for (int k = 0; k < depth; ++k) path[i * depth + k] = rays[i].energy * k;  // interleave path 20
  rays[i].energy += spare[i].origin + lights[i].y + path[i * depth + depth / 2];  // split-fields Ray
}

struct Hit { float distance; int object; };
template <class T>
struct Measured {
  T* data;  // stops Hit: also serves other types
  explicit Measured(int count) { cudaMalloc(&data, count * sizeof *data); }
};
__global__ void miss(Hit* hits) { hits[threadIdx.x].object = -1; }  // split-fields Hit
void measure() { miss<<<1, 8>>>(Measured<Hit>(8).data), cudaFree(Measured<int>(8).data); }

int main(int count, char**) {
  const int n = count > 1 ? 33 : 200, depth = count > 1 ? 3 : 5;
  std::vector<Ray> host(n);
  for (int i = 0; i < n; ++i) host[i] = {float(i % 3), 0, float(i % 7), i};
  const DeviceArray<Ray> rays(host);
  const DeviceArray<float3> lights(std::vector<float3>(n, {1, 2, 3}));
  Ray* spare;
  float* path;
  int* unused;
  allocate(spare, n);
  allocate(unused, n);
  upload(spare, host);
  if (allocate_bytes((void**)&path, n * depth * sizeof(float)) != cudaSuccess) return 1;
  trace<<<1, n>>>(rays.data(), spare, lights.data(), path, depth);
  double sum = 0;
  for (const Ray& ray : rays.download()) sum += ray.energy * ray.bounces;
  printf("%.1f\n", sum);
}
