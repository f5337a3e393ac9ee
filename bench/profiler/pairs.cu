// Runs before/after pairs of kernels: pairs calibration|held-out before|after|time
// The gain model was tuned on the calibration set alone. "time" prints a JSON line per pair.

#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

#include "pair_kernels.cuh"

namespace {

constexpr std::size_t in_dram = std::size_t{256} << 20U;
constexpr std::size_t in_l2 = std::size_t{8} << 20U;
constexpr unsigned block = 256;

struct Side {
  const void* kernel;
  unsigned threads;
  unsigned count;
};

struct Pair {
  std::string name;
  Side before, after;
};

template <class In, class Out>
Side side(void (*kernel)(const In*, Out*, unsigned), std::size_t count, std::size_t per_thread = 1) {
  return {reinterpret_cast<const void*>(kernel), static_cast<unsigned>(count / per_thread),
          static_cast<unsigned>(count)};
}

template <class T>
std::size_t fitting(std::size_t bytes) {
  return bytes / sizeof(T) / block * block;
}

template <class Before, class After, int Work = 1>
Pair aligning(const char* name, std::size_t bytes) {
  return {name, side(plain<Before, Work>, fitting<Before>(bytes)),
          side(whole<After, Work>, fitting<After>(bytes))};
}

template <class Scalar, int Count, int Alignment, int Work = 1>
Pair aligning(const char* name, std::size_t bytes) {
  using Before = Record<Scalar, Count>;
  using After = Record<Scalar, Count, Alignment>;
  // The report advises aligned::load and store only where alignas is not enough.
  if constexpr (sizeof(Scalar) < 4) {
    return aligning<Before, After, Work>(name, bytes);
  } else {
    return {name, side(plain<Before, Work>, fitting<Before>(bytes)),
            side(plain<After, Work>, fitting<After>(bytes))};
  }
}

template <class T, int Work = 1>
Pair cooperating(const char* name, std::size_t bytes) {
  return {name, side(plain<T, Work>, fitting<T>(bytes)), side(by_warp<T, Work>, fitting<T>(bytes))};
}

template <class Scalar, int Count, int Used>
Pair reading_part(const char* name, std::size_t bytes) {
  const std::size_t count = fitting<Record<Scalar, Count>>(bytes);
  return {name, side(some_fields<Scalar, Count, Used>, count), side(some_arrays<Scalar, Count, Used>, count)};
}

template <class Scalar, int Count>
Pair writing_part(const char* name, std::size_t bytes) {
  const std::size_t count = fitting<Record<Scalar, Count>>(bytes);
  return {name, side(set_field<Scalar, Count>, count), side(shifted<Scalar, 0, Count>, count)};
}

template <class Scalar, int Offset>
Pair offset(const char* name, std::size_t bytes) {
  return {name, side(shifted<Scalar, Offset>, fitting<Scalar>(bytes)),
          side(shifted<Scalar, 0>, fitting<Scalar>(bytes))};
}

template <class Scalar, int Width>
Pair columns(const char* name, std::size_t bytes) {
  const std::size_t count = fitting<Scalar>(bytes);
  return {name, side(scale_matrix<Scalar, Width, true>, count),
          side(scale_matrix<Scalar, Width, false>, count)};
}

template <class Scalar, int Width>
Pair row_sums(const char* name, std::size_t bytes) {
  const std::size_t count = fitting<Scalar>(bytes);
  return {name, side(thread_per_row<Scalar, Width>, count, Width),
          side(warp_per_row<Scalar, Width>, count, Width / 32)};
}

template <class Scalar, int Every>
Pair idle(const char* name, std::size_t bytes) {
  const std::size_t count = fitting<Scalar>(bytes);
  return {name, side(sparse_lanes<Scalar, Every>, count), side(shifted<Scalar, 0, -Every>, count, Every)};
}

template <class Scalar>
Pair shuffled(const char* name, std::size_t bytes) {
  return {name, side(gather<Scalar, true>, fitting<Scalar>(bytes)),
          side(gather<Scalar, false>, fitting<Scalar>(bytes))};
}

std::vector<Pair> calibration() {
  return {
      aligning<double, 2, 16>("2 doubles", in_dram),
      aligning<float, 4, 16>("4 floats in L2", in_l2),
      aligning<float, 2, 8>("2 floats", in_dram),
      aligning<unsigned short, 2, 4>("2 shorts", in_dram),
      aligning<unsigned short, 8, 16>("8 shorts", in_dram),
      aligning<unsigned char, 8, 8>("8 bytes in L2", in_l2),
      aligning<float, 8, 16>("8 floats", in_dram),
      aligning<float, 10, 8>("10 floats", in_dram),
      aligning<double, 8, 16>("8 doubles", in_dram),
      aligning<double, 12, 16>("12 doubles", in_dram),
      aligning<double, 6, 16>("6 doubles in L2", in_l2),
      aligning<float, 32, 16>("32 floats", in_dram),
      aligning<float, 8, 16, 100>("8 floats, 100 steps", in_dram),
      aligning<double, 2, 16, 150>("2 doubles, 150 steps", in_dram),
      aligning<Hit<8>, Hit<16>>("mixed 16 bytes", in_dram),
      cooperating<Record<float, 3>>("3 floats", in_dram),
      cooperating<Record<float, 7>>("7 floats", in_dram),
      cooperating<Record<float, 9>>("9 floats in L2", in_l2),
      cooperating<Record<double, 9>>("9 doubles", in_dram),
      cooperating<Record<float, 16, 16>>("16 aligned floats", in_dram),
      cooperating<Record<float, 13>, 60>("13 floats, 60 steps", in_dram),
      reading_part<float, 8, 1>("1 of 8 floats", in_dram),
      reading_part<float, 4, 3>("3 of 4 floats", in_dram),
      reading_part<double, 16, 2>("2 of 16 doubles", in_dram),
      reading_part<float, 6, 2>("2 of 6 floats in L2", in_l2),
      writing_part<float, 4>("write 1 of 4 floats", in_dram),
      offset<float, 1>("floats off by 1", in_dram),
      columns<float, 4096>("columns of floats", in_dram),
      columns<double, 512>("columns of doubles in L2", in_l2),
      row_sums<float, 256>("rows of 256 floats", in_dram),
      idle<float, 2>("every 2nd float", in_dram),
      shuffled<float>("shuffled floats", in_dram),
      aligning<unsigned char, 4, 4>("4 bytes", in_dram),
      aligning<int, 4, 16>("4 ints", in_dram),
      aligning<double, 2, 16, 2>("2 doubles in L2", in_l2),
      aligning<float, 6, 8>("6 floats", in_dram),
      aligning<double, 4, 16>("4 doubles", in_dram),
      aligning<int, 8, 16>("8 ints in L2", in_l2),
      aligning<float, 12, 16>("12 floats", in_dram),
      aligning<double, 18, 16>("18 doubles", in_dram),
      aligning<float, 4, 16, 300>("4 floats, 300 steps", in_dram),
      aligning<double, 6, 16, 40>("6 doubles, 40 steps", in_dram),
      aligning<Track<8>, Track<16>>("mixed 32 bytes", in_dram),
      aligning<Hit<16>, Hit<16>, 2>("mixed 16 bytes, aligned", in_dram),
      cooperating<Record<double, 3>>("3 doubles", in_dram),
      cooperating<Record<float, 5>>("5 floats in L2", in_l2),
      cooperating<Record<float, 11>>("11 floats", in_dram),
      cooperating<Record<double, 18, 16>>("18 aligned doubles", in_dram),
      reading_part<float, 12, 3>("3 of 12 floats", in_dram),
      reading_part<double, 4, 1>("1 of 4 doubles", in_dram),
      writing_part<double, 6>("write 1 of 6 doubles", in_dram),
      offset<double, 3>("doubles off by 3", in_dram),
      columns<double, 2048>("columns of doubles", in_dram),
      row_sums<double, 128>("rows of 128 doubles", in_dram),
      idle<double, 4>("every 4th double", in_dram),
      shuffled<double>("shuffled doubles", in_dram),
      aligning<unsigned char, 4, 4, 2>("4 bytes in L2", in_l2),
      aligning<unsigned short, 4, 8>("4 shorts", in_dram),
      aligning<int, 2, 8>("2 ints in L2", in_l2),
      aligning<unsigned char, 16, 16>("16 bytes", in_dram),
      aligning<int, 14, 8>("14 ints", in_dram),
      aligning<int, 16, 16>("16 ints", in_dram),
      aligning<double, 10, 16>("10 doubles", in_dram),
      aligning<float, 20, 16>("20 floats in L2", in_l2),
      aligning<float, 36, 16>("36 floats", in_dram),
      aligning<float, 6, 8, 200>("6 floats, 200 steps", in_dram),
      aligning<double, 4, 16, 90>("4 doubles, 90 steps", in_dram),
      aligning<Track<8>, Track<16>, 2>("mixed 32 bytes in L2", in_l2),
      aligning<Hit<16>, Hit<16>, 3>("mixed 16 bytes, aligned, in L2", in_l2),
      cooperating<Record<int, 3>>("3 ints", in_dram),
      cooperating<Record<double, 5>>("5 doubles", in_dram),
      cooperating<Record<float, 15>>("15 floats", in_dram),
      cooperating<Record<double, 7>>("7 doubles in L2", in_l2),
      cooperating<Record<double, 14, 16>>("14 aligned doubles", in_dram),
      reading_part<float, 16, 5>("5 of 16 floats", in_dram),
      reading_part<double, 3, 2>("2 of 3 doubles", in_dram),
      writing_part<float, 10>("write 1 of 10 floats", in_dram),
      offset<int, 5>("ints off by 5", in_dram),
      columns<float, 1024>("columns of 1,024 floats", in_dram),
      row_sums<float, 512>("rows of 512 floats", in_dram),
      idle<float, 8>("every 8th float", in_dram),
      shuffled<int>("shuffled ints", in_dram),
  };
}

std::vector<Pair> held_out() {
  return {
      aligning<short, 2, 4>("2 signed shorts in L2", in_l2),
      aligning<unsigned char, 8, 8, 2>("8 bytes", in_dram),
      aligning<float, 2, 8, 2>("2 floats in L2", in_l2),
      aligning<unsigned, 4, 16>("4 words in L2", in_l2),
      aligning<long long, 2, 16>("2 longs", in_dram),
      aligning<short, 12, 8>("12 shorts", in_dram),
      aligning<long long, 4, 16>("4 longs in L2", in_l2),
      aligning<unsigned, 18, 8>("18 words", in_dram),
      aligning<unsigned, 24, 16>("24 words", in_dram),
      aligning<long long, 16, 16>("16 longs", in_dram),
      aligning<float, 12, 16, 150>("12 floats, 150 steps", in_dram),
      aligning<double, 8, 16, 20>("8 doubles, 20 steps", in_dram),
      aligning<Hit<8>, Hit<16>, 4>("padded 16 bytes in L2", in_l2),
      aligning<Track<8>, Track<16>, 3>("padded 32 bytes", in_dram),
      aligning<Hit<16>, Hit<16>, 5>("padded 16 bytes, aligned", in_dram),
      cooperating<Record<unsigned, 3>>("3 words in L2", in_l2),
      cooperating<Record<unsigned, 5>>("5 words", in_dram),
      cooperating<Record<long long, 11>>("11 longs", in_dram),
      cooperating<Record<unsigned, 17>>("17 words in L2", in_l2),
      cooperating<Record<unsigned, 36, 16>>("36 aligned words", in_dram),
      reading_part<unsigned, 10, 2>("2 of 10 words", in_dram),
      reading_part<long long, 8, 3>("3 of 8 longs", in_dram),
      writing_part<long long, 3>("write 1 of 3 longs", in_dram),
      offset<long long, 1>("longs off by 1", in_dram),
      columns<unsigned, 256>("columns of words in L2", in_l2),
      row_sums<double, 64>("rows of 64 doubles", in_dram),
      idle<long long, 2>("every 2nd long", in_dram),
      shuffled<long long>("shuffled longs", in_dram),
  };
}

void* input = nullptr;
void* output = nullptr;

void run(Side side) {
  void* arguments[] = {static_cast<void*>(&input), static_cast<void*>(&output), &side.count};
  // The profiler patches one launch and times another.
  for (int launch = 0; launch < 4; ++launch)
    cudaLaunchKernel(side.kernel, side.threads / block, block, arguments, 0, nullptr);
}

// The median of 5 batches. A graph keeps the host's launch rate out of the short kernels' times.
float microseconds(const Side& side) {
  constexpr int launches = 10;
  cudaGraph_t graph = nullptr;
  cudaGraphCreate(&graph, 0);
  Side copy = side;
  void* arguments[] = {static_cast<void*>(&input), static_cast<void*>(&output), &copy.count};
  const cudaKernelNodeParams node{
      const_cast<void*>(side.kernel), side.threads / block, block, 0, arguments, nullptr};
  std::array<cudaGraphNode_t, launches + 1> nodes{};
  for (int i = 0; i < launches; ++i)
    cudaGraphAddKernelNode(&nodes[i + 1], graph, &nodes[i], i == 0 ? 0 : 1, &node);
  cudaGraphExec_t batch = nullptr;
  cudaGraphInstantiate(&batch, graph, 0);
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  std::array<float, 5> milliseconds{};
  for (float& time : milliseconds) {
    cudaGraphLaunch(batch, nullptr);
    cudaEventRecord(start);
    cudaGraphLaunch(batch, nullptr);
    cudaEventRecord(end);
    cudaEventSynchronize(end);
    cudaEventElapsedTime(&time, start, end);
  }
  std::sort(milliseconds.begin(), milliseconds.end());
  return 1000 * milliseconds[2] / launches;
}

const char* symbol(const Side& side) {
  const char* name = "";
  cudaFuncGetName(&name, side.kernel);
  return name;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 64;
  const std::string mode = argv[2];
  cudaMalloc(&input, in_dram + 4096);
  cudaMalloc(&output, in_dram);
  cudaMemset(input, 0x3c, in_dram);
  for (const Pair& pair : std::string(argv[1]) == "calibration" ? calibration() : held_out()) {
    if (mode != "time") {
      run(mode == "before" ? pair.before : pair.after);
      continue;
    }
    std::printf(R"({"name": "%s", "before": "%s", "after": "%s", "before_us": %.2f, "after_us": %.2f})"
                "\n",
                pair.name.c_str(), symbol(pair.before), symbol(pair.after), microseconds(pair.before),
                microseconds(pair.after));
  }
  cudaDeviceSynchronize();
  const cudaError_t status = cudaGetLastError();
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
