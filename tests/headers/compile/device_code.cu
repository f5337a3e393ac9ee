// All the device code of the library. like_windows.cu and the Windows project compile it.

#include <aligned/layout.hpp>
#include <aligned/pinned_allocator.hpp>
#include <aligned/soa.hpp>

#include "nvrtc_kernels.cu"

struct Body {
  float position[3];
  double mass;
};
ALIGNED_FIELDS(Body, position, mass);
ALIGNED_ASSERT_SAME_ON_HOST_AND_DEVICE(Body);

__global__ void use_columns(aligned::soa_view<Body> bodies) {
  bodies[0].position[1] += 1;
  bodies.column(&Body::mass)[1] = 2;
  swap(bodies[2], bodies.first(4)[3]);
}

std::vector<Body> round_trip(const std::vector<Body>& bodies) {
  return aligned::soa_vector<Body>(bodies).to_host();
}

struct Large {
  char bytes[257];
};

__global__ void use_realigned_stage(const Large* in, Large* out, size_t count) {
  aligned::elementwise(
      count, [](size_t, const Large& from, Large& to) { to = from; }, aligned::reads(in),
      aligned::writes(out));
}

__global__ void take_tensor_map(const __grid_constant__ aligned::tensor_map map, const void** address) {
  *address = map.get();
}
ALIGNED_ASSERT_KERNEL_NO_C2719(take_tensor_map);
