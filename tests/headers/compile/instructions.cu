// Each `expect` line names a kernel, then lists the width in bits of every global load and store in it.

#include <aligned/complex.hpp>
#include <aligned/soa.hpp>
#include <aligned/vec.hpp>
#include <aligned/with_alignment.hpp>

struct Loose {
  double re, im;
};

struct ALIGNED_AS(16) Mixed {
  double a;
  float b;
  short c;
  char d, e;
};

struct ALIGNED_AS(32) Wide {
  float values[8];
};

struct ALIGNED_AS(16) Large {
  double values[6];
};

extern "C" {

// expect conjugate: loads 128, stores 128
__global__ void conjugate(const aligned::complex<double>* in, aligned::complex<double>* out) {
  out[threadIdx.x] = conj(in[threadIdx.x]);
}

// expect divide_in_place: loads 128 128, stores 128
__global__ void divide_in_place(const aligned::complex<double>* in, aligned::complex<double>* out) {
  out[threadIdx.x] /= in[threadIdx.x];
}

// expect square_float: loads 64, stores 64
__global__ void square_float(aligned::complex<float>* data) { data[threadIdx.x] *= data[threadIdx.x]; }

// expect copy_loose: loads 64 64, stores 64 64
__global__ void copy_loose(const Loose* in, Loose* out) { out[threadIdx.x] = in[threadIdx.x]; }

// expect copy_wrapped: loads 128, stores 128
__global__ void copy_wrapped(const aligned::best_aligned<Loose>* in, aligned::best_aligned<Loose>* out) {
  out[threadIdx.x] = in[threadIdx.x];
}

// expect fill_vec3: loads, stores 128
__global__ void fill_vec3(aligned::vec3<float>* out, float x) { out[threadIdx.x] = {x, 2 * x, 3 * x}; }

// expect use_part: loads 128, stores 32
__global__ void use_part(const aligned::vec4<float>* in, float* out) {
  out[threadIdx.x] = aligned::load(in + threadIdx.x).y;
}

// expect edit_mixed: loads 128, stores 128
__global__ void edit_mixed(Mixed* data) {
  Mixed value = aligned::load(data + threadIdx.x);
  ++value.c;
  aligned::store(data + threadIdx.x, value);
}

// expect copy_wide before sm_100: loads 128 128, stores 128 128
// expect copy_wide from sm_100: loads 256, stores 256
__global__ void copy_wide(const Wide* in, Wide* out) {
  aligned::store(out + threadIdx.x, aligned::load(in + threadIdx.x));
}

// Three accesses for a full warp, and three for lanes on their own.
// expect copy_together: loads 128 128 128 128 128 128, stores 128 128 128 128 128 128
__global__ void copy_together(const Large* in, Large* out, std::size_t count) {
  aligned::warp_store(out, threadIdx.x, count, aligned::warp_load(in, threadIdx.x, count));
}

// expect use_one_column: loads 32, stores 64
__global__ void use_one_column(aligned::soa_view<Mixed> rows) {
  rows.column(&Mixed::a)[threadIdx.x] = rows.load(threadIdx.x).b;
}
}
