// Each `expect` line names a kernel, then lists the width in bits of every global load and store in it.
// With `only`, it lists each width once. A `same` line names two kernels with the same instructions.
// A `once` line names an instruction that occurs once.

#include <aligned/complex_struct.hpp>
#include <aligned/elementwise.hpp>
#include <aligned/soa.hpp>
#include <aligned/vec.hpp>
#include <aligned/with_alignment.hpp>

struct Loose {
  double re, im;
};

struct ALIGNED_AS(8) Own {
  float r, i;
};
ALIGNED_COMPLEX_STRUCT(Own, r, i);

struct Place {
  float x, y, z;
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

struct Particle {
  float x, vx;
  float3 force;
};

struct Odd {
  unsigned char bytes[11];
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

// same scale_by_double scale_by_float
__global__ void scale_by_double(aligned::complex<float>* data, aligned::vec4<float>* points) {
  data[threadIdx.x] = data[threadIdx.x] * 0.1 + 0.5;
  points[threadIdx.x] /= 3.0;
}

__global__ void scale_by_float(aligned::complex<float>* data, aligned::vec4<float>* points) {
  data[threadIdx.x] = data[threadIdx.x] * 0.1F + 0.5F;
  points[threadIdx.x] /= 3.0F;
}

// expect between_old_types: loads 64 64, stores 64 64
__global__ void between_old_types(Own* own, float2* pairs, aligned::complex<float>* out) {
  const aligned::complex<float> z = own[threadIdx.x];
  const aligned::complex<float> w = out[threadIdx.x];
  own[threadIdx.x] = z * w;
  pairs[threadIdx.x] = aligned::complex<float>(z.y, w.x);
}

// expect copy_padded: loads 128, stores 128
__global__ void copy_padded(const aligned::padded<Place>* in, aligned::padded<Place>* out) {
  aligned::padded<Place> place = aligned::load(in + threadIdx.x);
  place.x += place->z;
  aligned::store(out + threadIdx.x, place);
}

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

// Whether the lanes cooperate or not.
// expect copy_together: only loads 128, stores 128
__global__ void copy_together(const Large* in, Large* out, std::size_t count) {
  aligned::warp_store(out, threadIdx.x, count, aligned::warp_load(in, threadIdx.x, count));
}

// expect use_one_column: loads 32, stores 64
__global__ void use_one_column(aligned::soa_view<Mixed> rows) {
  rows.column(&Mixed::a)[threadIdx.x] = rows.load(threadIdx.x).b;
}

// expect step_by_name: loads 32 32, stores 32
// same step_by_name step_by_hand
__global__ void step_by_name(aligned::soa_view<Particle> p, float dt) {
  const unsigned i = threadIdx.x;
  p[i].x += dt * p[i].vx;
}

__global__ void step_by_hand(char* storage, std::size_t /*size*/, std::size_t capacity, float dt) {
  const unsigned i = threadIdx.x;
  auto* x = reinterpret_cast<float*>(storage);
  auto* vx = reinterpret_cast<float*>(storage + sizeof(float) * ((capacity + 255) / 256 * 256));
  x[i] += dt * vx[i];
}

// Two packs, and the loop over the ends.
// expect increment_bytes: loads 128 128 8, stores 128 128 8
__global__ void increment_bytes(unsigned char* bytes, std::size_t count) {
  aligned::elementwise(count, [](std::size_t, unsigned char& byte) { ++byte; }, aligned::updates(bytes));
}

__global__ void staged_odd(Odd* rows, std::size_t count) {
  const auto change = [](std::size_t, Odd& row) { row.bytes[0] += row.bytes[10]--, row.bytes[5] ^= 5; };
  aligned::elementwise(count, change, aligned::updates(rows));
}

// once accumulate from sm_90: (RED|ATOM)G?[.]
__global__ void accumulate(aligned::complex<float>* sum, float x) { atomicAdd(sum, {x, -x}); }
}
