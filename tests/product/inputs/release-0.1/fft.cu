// A radix-2 Stockham FFT on aligned::complex, checked against cuFFT on the same array.

#include <cufft.h>

#include <aligned/cu_complex.hpp>
#include <aligned/device_array.hpp>

#include <cstdio>

using complex = aligned::complex<double>;

constexpr unsigned length = 1U << 16U;
constexpr double pi = 3.141592653589793;

// Joins pairs of transforms of `span` points. Each complex is one 128-bit load or store.
__global__ void butterflies(const complex* in, complex* out, unsigned span) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned k = i % span;
  const complex even = in[i];
  const complex odd = in[i + length / 2] * aligned::polar(1.0, -pi * k / span);
  out[2 * i - k] = even + odd;
  out[2 * i - k + span] = even - odd;
}

std::vector<complex> transform(const std::vector<complex>& signal) {
  aligned::device_array<complex> current(signal);
  aligned::device_array<complex> next(length);
  for (unsigned span = 1; span < length; span *= 2) {
    butterflies<<<length / 2 / 256, 256>>>(current.data(), next.data(), span);
    aligned::check_cuda(cudaGetLastError(), "butterflies");
    std::swap(current, next);
  }
  return current.to_host();
}

std::vector<complex> transform_with_cufft(const std::vector<complex>& signal) {
  aligned::device_array<complex> data(signal);
  cufftHandle plan = 0;
  cufftResult status = cufftPlan1d(&plan, length, CUFFT_Z2Z, 1);
  if (status == CUFFT_SUCCESS) {
    status = cufftExecZ2Z(plan, as_cu(data.data()), as_cu(data.data()), CUFFT_FORWARD);
    cufftDestroy(plan);
  }
  if (status != CUFFT_SUCCESS) throw std::runtime_error("cuFFT returned " + std::to_string(status));
  return data.to_host();
}

int main() try {
  std::vector<complex> signal(length);
  for (unsigned i = 0; i < length; ++i) signal[i] = aligned::polar(1.0 + i % 7, 0.001 * i * i);

  const std::vector<complex> ours = transform(signal);
  const std::vector<complex> reference = transform_with_cufft(signal);
  double difference = 0;
  double energy = 0;
  for (unsigned i = 0; i < length; ++i) {
    difference += norm(ours[i] - reference[i]);
    energy += norm(reference[i]);
  }
  const double error = std::sqrt(difference / energy);
  std::printf("%u points differ from cuFFT's by %.1e, relative\n", length, error);
  return error < 1e-14 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
