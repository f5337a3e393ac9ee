#include "buffers.hpp"

namespace bench {
namespace {

constexpr unsigned threads = 256;

__global__ void fill(unsigned* words) {
  const unsigned i = blockIdx.x * threads + threadIdx.x;
  words[i] = 0x3f800000U | (i * 2654435761U) >> 9U;
}

__global__ void compare(const unsigned* a, const unsigned* b, std::size_t count, unsigned* differ) {
  const unsigned i = blockIdx.x * threads + threadIdx.x;
  if (i < count && a[i] != b[i]) *differ = 1;
}

}  // namespace

void buffers::refill() { fill<<<gibibyte / 4 / threads, threads>>>(in.data()); }

void buffers::verify(const work& contender, const std::string& name, std::size_t bytes) {
  aligned::check_cuda(cudaMemset(out.data(), 0xff, bytes), "cudaMemset");
  contender();
  aligned::device_array<unsigned> differ(std::vector<unsigned>{0});
  compare<<<gibibyte / 4 / threads, threads>>>(out.data(), expected.data(), bytes / 4, differ.data());
  aligned::check_cuda(cudaGetLastError(), name.c_str());
  if (differ.to_host()[0] != 0) throw std::runtime_error(name + " gave a wrong result");
}

work buffers::copy(std::size_t bytes) {
  return [this, bytes] { cudaMemcpyAsync(out.data(), in.data(), bytes, cudaMemcpyDeviceToDevice); };
}

}  // namespace bench
