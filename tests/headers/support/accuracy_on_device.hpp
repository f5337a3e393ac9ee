#pragma once

#include <aligned/device_array.hpp>

#include "accuracy.hpp"

namespace accuracy {

template <class T, class Compute>
__global__ void compute_each(Compute compute, const operands<T>* in, aligned::complex<T>* out,
                             std::size_t count) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = compute(in[i].z, in[i].w);
}

template <class T, class Compute>
results<T> on_device(Compute compute, const inputs<T>& in) {
  const aligned::device_array<operands<T>> device_in(in);
  aligned::device_array<aligned::complex<T>> out(in.size());
  compute_each<<<static_cast<unsigned>(in.size() / 128 + 1), 128>>>(compute, device_in.data(), out.data(),
                                                                    in.size());
  aligned::check_cuda(cudaGetLastError(), "compute_each");
  return out.to_host();
}

struct by_id {
  function id;

  template <class Complex>
  __device__ Complex operator()(const Complex& z, const Complex& w) const {
    return evaluate(id, z, w);
  }
};

}  // namespace accuracy
