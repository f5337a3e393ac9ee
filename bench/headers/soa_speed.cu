#include <aligned/soa.hpp>

#include "buffers.hpp"

namespace bench {
namespace {

// A struct whose only field is an array has a column for each element.
template <class Scalar, int Count>
struct row {
  Scalar field[Count];
};

template <class Scalar, int Count>
__global__ void plain_to_soa(const row<Scalar, Count>* aos, Scalar* soa, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const row<Scalar, Count> value = aos[i];
#pragma unroll
  for (int k = 0; k < Count; ++k) soa[k * count + i] = value.field[k];
}

template <class Scalar, int Count>
__global__ void plain_to_aos(const Scalar* soa, row<Scalar, Count>* aos, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  row<Scalar, Count> value;
#pragma unroll
  for (int k = 0; k < Count; ++k) value.field[k] = soa[k * count + i];
  aos[i] = value;
}

template <class Scalar, int Count>
void convert(buffers& memory) {
  using T = row<Scalar, Count>;
  constexpr unsigned threads = 256;
  constexpr unsigned blocks = gibibyte / sizeof(T) / threads;
  constexpr std::size_t count = std::size_t{blocks} * threads;
  constexpr std::size_t bytes = count * sizeof(T);
  void* in = memory.in.data();
  void* out = memory.out.data();

  const auto plain_split = [=](void* to) {
    plain_to_soa<<<blocks, threads>>>(static_cast<T*>(in), static_cast<Scalar*>(to), count);
  };
  const auto plain_join = [=](void* to) {
    plain_to_aos<<<blocks, threads>>>(static_cast<Scalar*>(in), static_cast<T*>(to), count);
  };
  const work split = [=] { aligned::to_soa(static_cast<T*>(in), aligned::soa_view<T>(out, count)); };
  const work join = [=] { aligned::to_aos(aligned::soa_view<T>(in, count), static_cast<T*>(out)); };
  plain_split(memory.expected.data());
  memory.verify(split, "to_soa", bytes);
  plain_join(memory.expected.data());
  memory.verify(join, "to_aos", bytes);

  const std::vector<float> ms =
      median_ms({memory.copy(bytes), [=] { plain_split(out); }, split, [=] { plain_join(out); }, join});
  std::printf("| %zu |", sizeof(T));
  for (std::size_t i = 1; i < ms.size(); ++i) std::printf(" %.1f%% |", 100 * ms[0] / ms[i]);
  std::printf("\n");
}

}  // namespace

void soa_speed() {
  buffers memory;
  memory.refill();
  std::printf(
      "\nConvert 1 GiB: share of cudaMemcpy's speed\n\n"
      "| Bytes | To SoA, plain | to_soa | To AoS, plain | to_aos |\n|---|---|---|---|---|\n");
  for_each_struct(
      [&](auto scalar, auto count) { convert<decltype(scalar), decltype(count)::value>(memory); });
}

}  // namespace bench
