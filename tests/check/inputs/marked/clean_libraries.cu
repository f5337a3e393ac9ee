// flags: -arch=sm_80 --extended-lambda
#include <cufft.h>
#include <thrust/complex.h>
#include <thrust/device_vector.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <cub/cub.cuh>
#include <iostream>
#include <vector>

struct Scale {
  float4 factor;
  __host__ __device__ float4 operator()(float4 v) const { return make_float4(v.x * factor.x, v.y, v.z, v.w); }
};
struct Power {
  __host__ __device__ double operator()(thrust::complex<double> z) const { return thrust::norm(z); }
};
struct Tag {};
struct Span : Tag { thrust::tuple<float*, int> parts; };

__global__ void block_sum(const float4* in, float* out, Span) {
  using Reduce = cub::BlockReduce<float, 128>;
  __shared__ Reduce::TempStorage storage;
  const float4 v = in[threadIdx.x];
  const float sum = Reduce(storage).Sum(v.x + v.y + v.z + v.w);
  if (threadIdx.x == 0) atomicAdd(out, sum);
}
__global__ void scale(cufftDoubleComplex* data, cufftDoubleComplex by) { data[threadIdx.x] = cuCmul(data[threadIdx.x], by); }

int main() {
  thrust::device_vector<float4> points(128);
  thrust::device_vector<float> keys(128);
  thrust::device_vector<thrust::complex<double>> signal(128);
  thrust::transform(points.begin(), points.end(), points.begin(), Scale{});
  thrust::sort_by_key(keys.begin(), keys.end(), points.begin());
  thrust::for_each_n(thrust::make_zip_iterator(keys.begin(), points.begin()), 128,
                     [] __device__(thrust::tuple<float&, float4&> both) { thrust::get<0>(both) = thrust::get<1>(both).x; });
  block_sum<<<1, 128>>>(points.data().get(), keys.data().get(), Span{});
  size_t bytes = 0;
  cub::DeviceReduce::Sum(nullptr, bytes, keys.data().get(), keys.data().get(), 128);

  cufftHandle plan;
  auto* spectrum = reinterpret_cast<cufftDoubleComplex*>(signal.data().get());
  cufftPlan1d(&plan, 128, CUFFT_Z2Z, 1);
  cufftExecZ2Z(plan, spectrum, spectrum, CUFFT_FORWARD);
  scale<<<1, 128>>>(spectrum, make_cuDoubleComplex(0.5, 0));
  std::cout << thrust::transform_reduce(signal.begin(), signal.end(), Power{}, 0.0, thrust::plus<double>())
            << thrust::reduce(signal.begin(), signal.end(), thrust::complex<double>());
}
