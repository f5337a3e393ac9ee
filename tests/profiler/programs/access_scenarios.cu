#include "scenario_support.cuh"

namespace {

__global__ void async_stride(unsigned* data) {
#if __CUDA_ARCH__ >= 800
  __shared__ unsigned landing[threads];
  const auto slot = static_cast<unsigned>(__cvta_generic_to_shared(&landing[threadIdx.x]));
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(slot), "l"(data + 2 * thread_index()));
  asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
  data[2 * thread_index() + 1] = landing[threads - 1 - threadIdx.x] + 1;
#else
  data[2 * thread_index() + 1] = data[2 * thread_index()] + 1;
#endif
}

__global__ void bulk_store([[maybe_unused]] unsigned* data) {
#if __CUDA_ARCH__ >= 900
  __shared__ alignas(128) unsigned tile[threads];
  tile[threadIdx.x] = threadIdx.x;
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  if (threadIdx.x != 0) return;
  const auto source = static_cast<unsigned>(__cvta_generic_to_shared(tile));
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 1024;" ::"l"(data + thread_index()),
               "r"(source)
               : "memory");
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
#endif
}

__global__ void read_wide(const char* bytes, uint4* out) { *out = *reinterpret_cast<const uint4*>(bytes); }

// Like many real programs, these print an answer without having checked anything.
void finish_unchecked() {
  cudaDeviceSynchronize();
  std::puts("done");
}

void load_unchecked(const char* ptx) {
  must(cudaFree(nullptr));
  CUmodule module = nullptr;
  DRIVER(cuModuleLoadDataEx)(&module, ptx, 0, nullptr, nullptr);
  finish_unchecked();
}

void async_copies() {
  const Buffer buffer;
  async_stride<<<blocks, threads>>>(buffer.data);
  bulk_store<<<blocks, threads>>>(buffer.data);
  buffer.print();
}

void bad_shape() {
  const Buffer buffer;
  bump<21><<<1, 2048>>>(buffer.data);
  bump<22><<<blocks, threads>>>(buffer.data);
  finish_unchecked();
}

void misaligned_address() {
  const Buffer buffer;
  read_wide<<<1, 1>>>(reinterpret_cast<const char*>(buffer.data) + 4, reinterpret_cast<uint4*>(buffer.data));
  finish_unchecked();
}

// The second launch is the faulty one, and is not sampled.
void illegal_address() {
  const Buffer buffer;
  bump<21><<<blocks, threads>>>(buffer.data);
  bump<21><<<blocks, threads>>>(nullptr);
  finish_unchecked();
}

// redux.sync is newer than the target.
void bad_ptx() {
  load_unchecked(R"(.version 7.0 .target sm_75 .address_size 64
    .visible .entry lane_sum() { .reg .b32 %r; mov.u32 %r, 1; redux.sync.add.u32 %r, %r, 0xffffffff; ret; })");
}

void future_ptx() {
  load_unchecked(".version 99.0 .target sm_75 .address_size 64 .visible .entry nothing() { ret; }");
}

const Scenario scenarios[] = {
    {"async-copies", async_copies},       {"bad-shape", bad_shape}, {"misaligned", misaligned_address},
    {"illegal-address", illegal_address}, {"bad-ptx", bad_ptx},     {"future-ptx", future_ptx},
};

}  // namespace
