#include <thrust/complex.h>
#include <cuda/std/complex>

#include "support/accuracy_on_device.hpp"
#include "timing.hpp"

namespace bench {
namespace {

using accuracy::function;

constexpr unsigned threads = 1U << 21U;
constexpr int chain_length = 256;
constexpr std::size_t error_samples = 100'000;

template <function Id, class Complex>
struct operation {
  using T = typename Complex::value_type;

  __device__ static Complex apply(const Complex& z, const Complex& w) {
    if constexpr (Id == function::multiply) return z * w;
    if constexpr (Id == function::divide) return z / w;
    if constexpr (Id == function::abs) return Complex(abs(z));
    if constexpr (Id == function::exp) return exp(z);
    if constexpr (Id == function::sqrt) return sqrt(z);
  }

  // Each result feeds the next and stays ordinary. The divisor changes, so no work can leave the loop.
  __device__ static Complex step(const Complex& z, const Complex& w) {
    if constexpr (Id == function::multiply) return apply(z, w);
    if constexpr (Id == function::divide) return apply(w, z);
    if constexpr (Id == function::abs) return Complex(apply(z, w).real() * T(0.5) + w.real(), z.real());
    if constexpr (Id == function::exp) return apply(z, w) * T(0.1) + w;
    if constexpr (Id == function::sqrt) return apply(z, w) + w;
  }

  __device__ aligned::complex<T> operator()(const aligned::complex<T>& z,
                                            const aligned::complex<T>& w) const {
    return apply(z, w);
  }
};

template <class Operation, class T>
__global__ void chain(const accuracy::operands<T>* in, aligned::complex<T>* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  auto z = Operation::step(in[i].z, in[i].w);
  const decltype(z) w = in[i].w;
#pragma unroll 5
  for (int link = 1; link < chain_length; ++link) z = Operation::step(z, w);
  out[i] = z;
}

template <function Id, class T, class... Complex>
void compare(const char* type, const aligned::device_array<accuracy::operands<T>>& in) {
  aligned::device_array<aligned::complex<T>> out(threads);
  const std::vector<float> ms =
      median_ms({[&] { chain<operation<Id, Complex>><<<threads / 256, 256>>>(in.data(), out.data()); }...});
  std::printf("| %s | %s | %.3f | %.3f | %.3f |", accuracy::claims[static_cast<int>(Id)].name, type, ms[0],
              ms[1], ms[2]);
  for (const auto range : {accuracy::range::ordinary, accuracy::range::whole}) {
    const auto sample = accuracy::draw<T>(Id, range, error_samples);
    const double error[] = {
        accuracy::worst_error(Id, sample, accuracy::on_device(operation<Id, Complex>{}, sample))...};
    std::printf(" %.2g / %.2g / %.2g |", error[0], error[1], error[2]);
  }
  std::printf("\n");
}

template <class T, function... Id>
void compare_libraries(const char* type) {
  accuracy::inputs<T> start(threads);
  for (unsigned i = 0; i < threads; ++i) {
    start[i] = {aligned::polar(T(0.5) + T(i % 97) / 100, T(i % 1009)), aligned::polar(T(1), T(i % 1013))};
  }
  const aligned::device_array<accuracy::operands<T>> in(start);
  (compare<Id, T, aligned::complex<T>, thrust::complex<T>, cuda::std::complex<T>>(type, in), ...);
}

template <class T>
void compare_functions(const char* type) {
  compare_libraries<T, function::multiply, function::divide, function::abs, function::exp, function::sqrt>(
      type);
}

}  // namespace

void complex_speed() {
  std::printf(
      "\n%u chains of %d operations, ms; worst error in epsilons (aligned / Thrust / libcu++)\n\n"
      "| Function | Type | aligned | Thrust | libcu++ | Error, ordinary | Error, whole range |\n"
      "|---|---|---|---|---|---|---|\n",
      threads, chain_length);
  compare_functions<double>("double");
  compare_functions<float>("float");
}

}  // namespace bench
