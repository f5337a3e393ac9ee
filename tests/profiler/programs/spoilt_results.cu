// A program whose struct `fix` aligns. A test's build sets SPOIL once it is edited, as a wrong edit would.
// Usage: spoilt_results printed|file|copied|left|stale

#include <cstdio>
#include <string>
#include <vector>

enum Spoil { nothing, one_value, a_tenth, small_values, last_bit, unfused };
constexpr Spoil spoil = SPOIL;
constexpr int count = 1 << 21;

struct Record {
  float a, b, c, d, e, f, g, h;
};

__global__ void fill(Record* records) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float x = 1 + i % 1000 * 0.001F;
  records[i] = Record{i % 64 == 5 ? 1e-9F * x : x, 2 * x, 3 * x, 4 * x, 5 * x, 6 * x, 7 * x, 8 * x};
}

__global__ void scale(const Record* in, Record* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (spoil == a_tenth && i >= count / 10 * 9) return;
  Record record = in[i];
  record.a *= 3;
  record.b = spoil == unfused ? __fmul_rn(record.b, record.c) + record.d : record.b * record.c + record.d;
  if (spoil == one_value && i == count / 3) record.a += 1000;
  if (spoil == small_values && record.a < 1e-6F) record.a = 0;
  if (spoil == last_bit) record.a = __int_as_float(__float_as_int(record.a) ^ 1);
  out[i] = record;
}

// It leaves the right results where `scale` is about to write them.
__global__ void scale_rightly(const Record* in, Record* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  Record record = in[i];
  record.a *= 3;
  record.b = record.b * record.c + record.d;
  out[i] = record;
}

int main(int, char** argv) {
  const std::string use = argv[1];
  Record *in = nullptr, *out = nullptr;
  cudaMalloc(&in, count * sizeof(Record));
  cudaMalloc(&out, count * sizeof(Record));
  std::printf("scaler 1.0, %d records\n", count);
  fill<<<count / 256, 256>>>(in);
  if (use == "stale") scale_rightly<<<count / 256, 256>>>(in, out);
  for (int round = 0; round < 5; ++round) scale<<<count / 256, 256>>>(in, out);
  if (use == "left") return cudaDeviceSynchronize();

  std::vector<Record> results(count);
  cudaMemcpy(results.data(), out, count * sizeof(Record), cudaMemcpyDeviceToHost);
  double sum = 0;
  for (const Record& record : results) sum += record.a;
  if (use == "printed") std::printf("sum %.3f\n", sum);
  if (use == "file") {
    std::FILE* file = std::fopen("result.txt", "w");
    std::fprintf(file, "%.3f\n", sum);
    std::fclose(file);
  }
  return cudaGetLastError();
}
