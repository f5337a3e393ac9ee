#include <aligned/soa_ptr.hpp>
#include <aligned/transposed_ptr.hpp>

#include <cstring>
#include <random>

#include "support/need_gpu.hpp"

namespace relaid_tests {

struct Sample {
  char tag;
  double weight;
  float3 position;
  short history[2][3];

  __host__ __device__ void gain(double more) { weight += more; }
};
ALIGNED_COLUMNS(Sample, (tag)(weight)(position)(history));

using Bytes = std::vector<unsigned char>;

template <class Pointer>
Bytes bytes_at(Pointer device, std::size_t count) {
  Bytes bytes(count);
  EXPECT_EQ(cudaMemcpy(bytes.data(), device, count, cudaMemcpyDeviceToHost), cudaSuccess);
  return bytes;
}

// Any copy or fill must leave what it leaves in an ordinary array.
template <class Pointer>
void expect_ordinary_copies(Pointer array, Pointer other, std::size_t bytes) {
  const std::size_t size = sizeof(*array.storage());
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same on every run
  Bytes expected(bytes);
  cudaMemset(array, 0, bytes);
  for (int step = 0; step < 30; ++step) {
    const std::size_t first = step % 2 == 0 ? 0 : random() % (bytes / size), room = bytes - first * size;
    const std::size_t count = step % 4 < 2 ? room : random() % room;
    Bytes fresh(count, static_cast<unsigned char>(step));
    if (step % 3 == 0) {
      ASSERT_EQ(cudaMemset(array + first, step, count), cudaSuccess);
    } else {
      for (unsigned char& byte : fresh) byte = static_cast<unsigned char>(random());
      ASSERT_EQ(
          cudaMemcpyAsync(step % 3 == 1 ? array + first : other, fresh.data(), count, cudaMemcpyHostToDevice),
          cudaSuccess);
      if (step % 3 == 2) cudaMemcpy(array + first, other, count, cudaMemcpyDeviceToDevice);
    }
    std::copy(fresh.begin(), fresh.end(), expected.begin() + static_cast<std::ptrdiff_t>(first * size));
    ASSERT_TRUE(bytes_at(array, bytes) == expected) << step;
    ASSERT_TRUE(bytes_at(array + first, count) == fresh) << step;
  }
  EXPECT_TRUE(bytes_at(aligned::plain_copy(array).get(), bytes) == expected);
  cudaMemset(aligned::as_plain(array).get(), expected.front() = 7, 1);
  EXPECT_TRUE(bytes_at(array, bytes) == expected);
  EXPECT_EQ(cudaFree(array), cudaSuccess);
  EXPECT_EQ(cudaFree(other), cudaSuccess);
}

TEST(RelaidPointers, CopyAsOrdinaryArraysDo) {
  ALIGNED_NEED_GPU();
  for (const std::size_t count : {1, 300, 1001}) {
    aligned::soa_ptr<Sample> samples[2];
    for (auto& each : samples) cudaMalloc(&each, count * sizeof(Sample) + 3);
    expect_ordinary_copies(samples[0], samples[1], count * sizeof(Sample) + 3);
    for (const int length : {0, 1, 7, 100}) {
      aligned::transposed_ptr<double> wide[2];
      aligned::transposed_ptr<char> narrow[2];
      for (auto& each : wide) cudaMalloc(&each, count * sizeof(double), aligned::rows_of(length));
      for (auto& each : narrow) cudaMallocManaged(&each, count, aligned::rows_of(length));
      expect_ordinary_copies(wide[0], wide[1], count * sizeof(double));
      expect_ordinary_copies(narrow[0], narrow[1], count);
    }
  }
}

__device__ void mark(aligned::soa_ref<Sample> sample) {
  sample.history[1][2] = static_cast<unsigned char>(sample.tag);
}

template <class T>
__global__ void rework(aligned::soa_ptr<const T> from, aligned::soa_ptr<T> to) {
  aligned::soa_ptr<T> own = &to[threadIdx.x];
  *own = from[blockDim.x - 1 - threadIdx.x];
  own->position.y += 1;
  aligned::edit(*own)->gain(0.5);
  mark(*own);
}

TEST(RelaidPointers, KernelsFindEachField) {
  ALIGNED_NEED_GPU();
  constexpr int count = 77;
  Sample* plain = nullptr;
  cudaMallocManaged(&plain, count * sizeof(Sample));
  for (short i = 0; i < count; ++i)
    plain[i] = {static_cast<char>(i), 2.0 * i, {1, static_cast<float>(i), 3}, {{i}}};
  const aligned::soa_ptr<Sample> from = aligned::into_columns(plain);
  aligned::soa_ptr<Sample> to = nullptr;
  cudaMalloc(&to, count * sizeof(Sample));
  rework<<<1, count>>>(from, to);
  Sample result[count];
  cudaMemcpy(result, to, sizeof result, cudaMemcpyDeviceToHost);
  for (int i = 0; i < count; ++i) {
    const Sample& sample = result[count - 1 - i];
    EXPECT_TRUE(sample.weight == 2.0 * i + 0.5 && sample.position.y == i + 1.f && sample.history[0][0] == i &&
                sample.history[1][2] == i && from[i].tag == i)
        << i;
  }
  EXPECT_EQ(&from[1].weight, &from[0].weight + 1);
  cudaFree(from);
  cudaFree(to);
}

TEST(RelaidPointers, AStrayIndexReachesWhatItDidBefore) {
  constexpr int count = 4;
  Sample memory[count + 2]{};
  const auto inner = aligned::relaid::columns_in(memory + 1, count * sizeof(Sample));
  for (const int stray : {-1, count}) {
    EXPECT_EQ(&inner[stray].weight, &memory[stray + 1].weight);
    EXPECT_EQ(&inner[stray].history[1][2], &memory[stray + 1].history[1][2]);
    inner[stray] = Sample{'s', 2.5, {1, 2, 3}, {{4}}};
    EXPECT_EQ(memory[stray + 1].position.z, 3);
  }
  for (int i = 0; i < count; ++i) EXPECT_TRUE(inner[i].tag == 0 && inner[i].weight == 0) << i;
  EXPECT_EQ(&(&inner[count])[-1].weight, &inner[count - 1].weight);
}

TEST(RelaidPointers, APlainPointerIsAViewOfItself) {
  int numbers[]{3, 4, 5};
  const aligned::transposed_view<int> first = numbers, last = numbers + 2;
  EXPECT_EQ(&first[1], numbers + 1);
  EXPECT_EQ(&aligned::row_at(first, 1, 2)[1], numbers + 2);
  EXPECT_EQ(last - (first + 1), 1);
}

__global__ void read_all(aligned::transposed_ptr<const int> array, int first, int* out) {
  const int index = first + static_cast<int>(threadIdx.x), k = static_cast<int>(threadIdx.x % 2);
  out[threadIdx.x] = threadIdx.x % 3 == 0 ? array[index] : aligned::row_at(array, index - k, 2)[k];
}

TEST(RelaidPointers, ATransposedCopyServesEveryIndex) {
  ALIGNED_NEED_GPU();
  constexpr int count = 500, skipped = 9;
  int *array = nullptr, *out = nullptr;
  cudaMallocManaged(&array, count * sizeof(int));
  cudaMallocManaged(&out, count * sizeof(int));
  for (int i = 0; i < count; ++i) array[i] = 3 * i;
  for (const int length : {-1, 2, 33, count}) {
    read_all<<<1, count>>>(aligned::transposed_copy(array + skipped, aligned::rows_of(length)).get(),
                           -skipped, out);
    ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    EXPECT_EQ(std::memcmp(array, out, count * sizeof(int)), 0) << length;
  }
  const auto transposed = aligned::into_transposed(array, aligned::rows_of(10));
  EXPECT_EQ(&transposed[13], &transposed[3] + 1);
  EXPECT_EQ(transposed[13], 39);
  cudaFree(transposed);
  cudaFree(out);
}

}  // namespace relaid_tests
