// Runs kernels on the host, one thread after another.
#include <cstddef>
#include <cstdlib>
#include <cstring>

#define __global__
#define __device__
#define __shared__ static
#define __grid_constant__

static struct { unsigned x, y, z; } threadIdx, blockIdx, blockDim, gridDim{1, 1, 1};

inline int cudaMalloc(void** pointer, std::size_t bytes) { return posix_memalign(pointer, 256, bytes); }

template <class Kernel>
auto on_host(Kernel kernel, unsigned width, unsigned height) {
  return [=](auto... arguments) {
    blockDim = {width, height, 1};
    for (threadIdx.y = 0; threadIdx.y < height; ++threadIdx.y) {
      for (threadIdx.x = 0; threadIdx.x < width; ++threadIdx.x) kernel(arguments...);
    }
  };
}

// What the manual promises of the warp's functions, which exist only on the device.
namespace aligned {

template <class T>
T warp_load(const T* array, std::size_t index, std::size_t count) { return index < count ? array[index] : T(); }

template <class T>
void warp_store(T* array, std::size_t index, std::size_t count, const T& value) {
  if (index < count) array[index] = value;
}

}  // namespace aligned
