#include <cuda_fp16.h>

#include <aligned/elementwise.hpp>

#include <cub/device/device_transform.cuh>

#include "buffers.hpp"

namespace bench {
namespace {

constexpr unsigned threads = 256;

struct scale_and_shift {
  __device__ unsigned char operator()(unsigned char x) const { return static_cast<unsigned char>(3 * x + 1); }
  __device__ __half operator()(__half x) const { return __hfma(x, __float2half(0.5F), __float2half(1)); }
};

template <class T>
__global__ void one_a_thread(const T* in, T* out, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * threads + threadIdx.x;
  if (i < count) out[i] = scale_and_shift{}(in[i]);
}

template <class T>
__global__ void several_a_thread(const T* in, T* out, std::size_t count) {
  aligned::elementwise(
      count, [](std::size_t, T x, T& y) { y = scale_and_shift{}(x); }, aligned::reads(in),
      aligned::writes(out));
}

// Offsets count elements. The bytes on either side of the output must stay as they were.
template <class T>
void transform(buffers& memory, const char* type, std::size_t in_offset, std::size_t out_offset) {
  const std::size_t count = gibibyte / sizeof(T) - 1001;
  const T* in = reinterpret_cast<const T*>(memory.in.data()) + in_offset;
  T* out = reinterpret_cast<T*>(memory.out.data()) + out_offset;
  const auto plain = [=](T* to) {
    one_a_thread<<<static_cast<unsigned>(count / threads + 1), threads>>>(in, to, count);
  };
  const work ours = [=] {
    several_a_thread<<<aligned::elementwise_blocks<T, T>(count, threads), threads>>>(in, out, count);
  };
  const work theirs = [=] {
    aligned::check_cuda(
        cub::DeviceTransform::Transform(in, out, static_cast<std::int64_t>(count), scale_and_shift{}),
        "DeviceTransform");
  };
  aligned::check_cuda(cudaMemset(memory.expected.data(), 0xff, gibibyte), "cudaMemset");
  plain(reinterpret_cast<T*>(memory.expected.data()) + out_offset);
  memory.verify(ours, "elementwise", gibibyte);
  memory.verify(theirs, "DeviceTransform", gibibyte);

  const std::vector<float> ms = median_ms({memory.copy(gibibyte), [=] { plain(out); }, ours, theirs});
  std::printf("| %s | %zu, %zu |", type, in_offset, out_offset);
  for (std::size_t i = 1; i < ms.size(); ++i) std::printf(" %.1f%% |", 100 * ms[0] / ms[i]);
  std::printf("\n");
}

}  // namespace

void scalar_speed() {
  buffers memory;
  memory.refill();
  std::printf(
      "\nTransform 1 GiB less 1,001 elements: share of an aligned cudaMemcpy's speed\n\n"
      "| Type | Offsets in and out | Plain | elementwise | cub::DeviceTransform |\n|---|---|---|---|---|\n");
  for (const auto& [in_offset, out_offset] : {std::pair{0, 0}, {1, 1}, {3, 6}}) {
    transform<unsigned char>(memory, "byte", in_offset, out_offset);
    transform<__half>(memory, "__half", in_offset, out_offset);
  }
}

}  // namespace bench
