#pragma once

// The same read, modify and write of one struct a thread, done in each way that is compared.

#include <aligned/elementwise.hpp>
#include <aligned/warp_access.hpp>

#include <cub/block/block_load.cuh>
#include <cub/block/block_store.cuh>

namespace bench {

template <class Scalar, int Count>
struct record {
  Scalar field[Count];
};

// Fields change places, so a kernel that skipped the transposition would get a different result.
template <class Scalar, int Count>
__device__ record<Scalar, Count> modify(const record<Scalar, Count>& in) {
  record<Scalar, Count> out;
#pragma unroll
  for (int i = 0; i < Count; ++i) out.field[i] = in.field[(i + 1) % Count] * Scalar(-1);
  return out;
}

__device__ inline std::size_t thread_index() { return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

template <class T>
__global__ void plain_kernel(const T* in, T* out, std::size_t count) {
  const std::size_t i = thread_index();
  if (i < count) out[i] = modify(T(in[i]));
}

template <class T>
__global__ void warp_kernel(const T* in, T* out, std::size_t count) {
  const std::size_t i = thread_index();
  aligned::warp_store(out, i, count, modify(aligned::warp_load(in, i, count)));
}

template <class T>
__global__ void elementwise_kernel(const T* in, T* out, std::size_t count) {
  aligned::elementwise(
      count, [](std::size_t, const T& from, T& to) { to = modify(from); }, aligned::reads(in),
      aligned::writes(out));
}

// CUB sees each struct as several items. It is spared the bounds check: every block is full.
template <class T, class Item, int Threads, cub::BlockLoadAlgorithm Load, cub::BlockStoreAlgorithm Store>
__global__ void cub_kernel(const T* in, T* out, std::size_t /*count*/) {
  constexpr int per_struct = sizeof(T) / sizeof(Item);
  using loader = cub::BlockLoad<Item, Threads, per_struct, Load>;
  using storer = cub::BlockStore<Item, Threads, per_struct, Store>;
  __shared__ union {
    typename loader::TempStorage load;
    typename storer::TempStorage store;
  } scratch;

  const std::size_t first = std::size_t{blockIdx.x} * Threads;
  record<Item, per_struct> items;
  loader(scratch.load).Load(reinterpret_cast<const Item*>(in + first), items.field);
  items = aligned::detail::bit_cast<decltype(items)>(modify(aligned::detail::bit_cast<T>(items)));
  if constexpr (Load != cub::BLOCK_LOAD_VECTORIZE) __syncthreads();
  storer(scratch.store).Store(reinterpret_cast<Item*>(out + first), items.field);
}

}  // namespace bench
