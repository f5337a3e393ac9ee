#include <thrust/device_vector.h>
#include <thrust/for_each.h>

struct Element { long double value; };  // expect: layout-mismatch
struct Scale {                          // expect: layout-mismatch
  long double factor;
  __device__ void operator()(float& x) const { x *= 2; }
};
struct OnHost {
  long double factor;
  void operator()(float&) const {}
};

void use(thrust::device_vector<Element>& elements, thrust::device_vector<float>& values, float* local) {
  thrust::for_each(values.begin(), values.end(), Scale{});
  thrust::for_each(local, local + 1, OnHost{});
}
