// Kernels whose plainest symptom is not their cause. Each NAME_fixed has the edit that NAME is to be advised.

#include <cstdio>

#include "causes/names.cuh"
#include "causes/orders.cuh"
#include "causes/stalls.cuh"
#include "causes/widths.cuh"
#include "launcher.cuh"

struct Brighten {
  Plane plane;

  __device__ void operator()(int i) const { plane(i / plane.width, i % plane.width) += 1; }
};

__host__ __device__ inline int slot_of(int cell, int species) { return cell * 6 + species; }

void run_lambdas(float* values, float* rates) {
  constexpr int side = 2048;
  const Plane plane{values, side};
  parallel_for(side * side, [=] __device__(int i) { plane(i % side, i / side) = 1; });
  parallel_for(side * side, [=] __host__ __device__(int i) {
    plane(i / side, i % side) *= 2;  // down the columns
  });
  cells_kernel<<<1024, 256>>>(
      [=] __device__(int x, int y) {
        values[y * side + x] += 3;  // behind two calls
      },
      side, side * side);
  parallel_for(side * side, Brighten{plane});
  parallel_for(side * side / 4, [=] __device__(int cell) {
    const float heat = values[slot_of(cell, 5)];
    for (int species = 0; species < 5; ++species)
      rates[slot_of(cell, species)] = heat * values[slot_of(cell, species)];
  });
}

__global__ void fill_mixed(int* values) {
  values[thread_index()] = static_cast<int>(mixed(thread_index()) / 2);
}

template <class T>
T* managed(size_t count) {
  T* values = nullptr;
  cudaMallocManaged(&values, count * sizeof(T));
  return values;
}

void run_managed(const int* numbers) {
  constexpr int count = 1 << 22;
  int* hits = managed<int>(1);
  int* hits_on_device = zeros<int>(1);
  float* values = managed<float>(count);
  float* prefetched = managed<float>(count);
  Ball* balls = managed<Ball>(count);
  const cudaMemLocation gpu{cudaMemLocationTypeDevice, 0};
  cudaMemPrefetchAsync(balls, count * sizeof(Ball), gpu, 0);
  for (int round = 0; round < 8; ++round) {
    *hits = 0;
    has_changed = 0;
    for (int i = 0; i < count; i += 1024) values[i] = prefetched[i] = 1;
    cudaMemPrefetchAsync(prefetched, count * sizeof(float), gpu, 0);
    count_hits<<<1, 128>>>(numbers, hits);
    count_hits_fixed<<<1, 128>>>(numbers, hits_on_device);
    flag_changes<<<64, 256>>>(numbers);
    double_all<<<count / 256, 256>>>(values);
    double_all_fixed<<<count / 256, 256>>>(prefetched);
    resident_balls<<<count / 256, 256>>>(balls);
    cudaDeviceSynchronize();
  }
}

int main() {
  constexpr int count = 1 << 22, large = 1 << 25;
  auto *in = zeros<float>(large), *out = zeros<float>(large);
  int *numbers = zeros<int>(count), *first_knots = zeros<int>(bins * curves),
      *lists = zeros<int>(atoms * neighbours);
  auto* knots = zeros<Knot>(bins);
  auto* centres = zeros<float>(1024);
  auto* stars = zeros<Star>(16896);
  fill_mixed<<<count / 256, 256>>>(numbers);
  fill_bins<<<bins * curves / 256 + 1, 256>>>(first_knots);
  fill_neighbours<<<atoms * neighbours / 256, 256>>>(lists);
  const Scene scene{count, zeros<Lamp>(16), zeros<Ball>(count)};
  auto* scene_on_device = zeros<Scene>(1);
  cudaMemcpy(scene_on_device, &scene, sizeof scene, cudaMemcpyHostToDevice);
  const Spring* all_springs = zeros<Spring>(count);
  cudaMemcpyToSymbol(springs, &all_springs, sizeof all_springs);

  const auto repeat = [](const auto& launch) {
    for (int round = 0; round < 4; ++round) launch();
  };
  const auto* tiles = reinterpret_cast<const uint4*>(in);
  auto* doubles = reinterpret_cast<double*>(out);
  auto* words = reinterpret_cast<unsigned*>(out);
  repeat([&] { fragments<<<2048, 128, 128 * 128>>>(tiles, tiles, numbers + count / 2, 16); });
  repeat([&] { fragments_fixed<<<2048, 128, 128 * 144>>>(tiles, tiles, numbers + count / 2, 16); });
  repeat([&] { interpolate<<<8192, 256>>>(knots, first_knots, out); });
  repeat([&] { interpolate_fixed<<<8192, 256>>>(reinterpret_cast<AlignedKnot*>(knots), first_knots, out); });
  repeat([&] {
    scale_rows<<<12288, 256>>>(reinterpret_cast<__half*>(in), reinterpret_cast<std::int8_t*>(out), 4096);
  });
  repeat([&] {
    scale_rows_fixed<<<12288, 256>>>(reinterpret_cast<Eight<__half>*>(in),
                                     reinterpret_cast<Eight<std::int8_t>*>(out), 4096);
  });
  repeat([&] { reflect<<<cell_count / 256, 256>>>(); });
  repeat([&] { grow_balls<<<count / 256, 256>>>(scene_on_device); });
  repeat([&] { stiffen<<<count / 256, 256>>>(); });
  repeat([&] { amplify<<<count / 512, 256>>>(numbers, doubles); });
  repeat([&] { take_sines<<<count / 512, 256>>>(numbers, doubles); });
  repeat([&] { attract<<<132, 128>>>(stars, out, out + count, 2048); });
  repeat([&] { attract_fixed<<<132, 128>>>(stars, out, out + count, 2048); });
  repeat([&] { product<<<dim3(16, 64), dim3(32, 8)>>>(in, in + count, out, 512); });
  repeat([&] { product_fixed<<<dim3(16, 64), dim3(32, 8)>>>(in, in + count, out, 512); });
  repeat([&] { resample<<<count / 256, 256>>>(in, out, count, {{{0, 1}, {1, 0}, {1, 1}}}); });
  repeat([&] { reverse_bits<<<(1 << reversed_bits) / 256, 256>>>(in, doubles); });
  repeat([&] { reverse_bits_fixed<<<(1 << reversed_bits) / 256, 256>>>(in, doubles); });
  repeat([&] { sum_distances<<<atoms / 128, 128>>>(lists, in, in + atoms, in + 2 * atoms, out); });
  repeat([&] { sum_distances_fixed<<<atoms / 128, 128>>>(lists, reinterpret_cast<float4*>(in), out); });
  repeat([&] { blur<<<count / 256, 256>>>(in, out, 2048, 2048); });
  repeat([&] { blur_fixed<<<count / 256, 256>>>(in, out, 2048, 2048); });
  repeat([&] { stream<<<dim3(52, 24), dim3(20, 20)>>>(in, out, 1024, 480); });
  repeat([&] { stream_fixed<<<dim3(32, 60), dim3(32, 8)>>>(in, out, 1024, 480); });
  repeat([&] { move_centres<<<32768, 32>>>(centres); });
  repeat([&] { match<<<32768, 32>>>(in, centres, out, 32); });
  repeat([&] { run_lambdas(in, out); });
  repeat([&] { stir<<<66, 256>>>(words, 7); });
  repeat([&] { stir_fixed<<<66, 256>>>(words, 7); });
  run_managed(numbers);
  const cudaError_t status = cudaDeviceSynchronize();
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
