// Ordinary ways to keep results, for two builds to be compared: a plain one, and one with EDITED.
// Usage: ordinary_results SCENARIO [wrong], where `wrong` changes one value in one launch.

#include <thrust/device_vector.h>
#include <thrust/sort.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <map>
#include <string>
#include <vector>

#ifdef EDITED
#define WIDE alignas(16)
struct Mixed {
  double weight;
  float value;
  short kind;
  char flag;
};
#else
#define WIDE
struct Mixed {
  char flag;
  double weight;
  short kind;
  float value;
};
#endif

struct WIDE Padded {
  double weight;
  float value;
  char flag;
};

struct WIDE Linked {
  const float* source;
  float value;
  int index;
};

struct Holder {
  float* values;
};

constexpr int count = 1 << 16, block = 256, blocks = count / block;
static float error = 0;

__device__ Mixed table[count];
__managed__ float shared_table[count];

__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ float value_of(int i, float wrong) { return 1 + 0.37F * (i % 1001) + (i == 777 ? wrong : 0); }

__global__ void write_values(float* out, int round, float wrong) {
  out[thread_index()] = value_of(thread_index(), wrong) + round;
}

template <class T>
__global__ void write_structs(const T* in, T* out, float wrong) {
  T element = in[thread_index()];
  element.value = value_of(thread_index(), wrong);
  out[thread_index()] = element;
}

__global__ void write_links(Linked* links, const float* source, float wrong) {
  const int i = thread_index();
  links[i] = Linked{source + i, value_of(i, wrong), i};
}

__global__ void write_through(const Holder* holder, float wrong) {
  holder->values[thread_index()] = value_of(thread_index(), wrong);
}

__global__ void write_table(bool is_managed, float wrong) {
  (is_managed ? shared_table[thread_index()] : table[thread_index()].value) = value_of(thread_index(), wrong);
}

__global__ void write_rows(float3* rows, std::size_t pitch, float wrong) {
  auto* row = reinterpret_cast<float3*>(reinterpret_cast<char*>(rows) + blockIdx.x * pitch);
  row[threadIdx.x] = {value_of(blockIdx.x * blockDim.x + threadIdx.x, wrong), 2, 3};
}

__global__ void add_up(float* sums, float wrong) {
  atomicAdd(&sums[thread_index() % 4], value_of(thread_index(), 1000 * wrong));
}

__global__ void append(int* queue, int* length, float wrong) {
  if (thread_index() % 3 == 0)
    queue[atomicAdd(length, 1)] = static_cast<int>(value_of(thread_index(), wrong));
}

__global__ void count_up(int* counts, float wrong) {
  counts[thread_index()] += static_cast<int>(value_of(thread_index(), wrong));
}

template <class T>
T* on_device(std::size_t elements = count) {
  T* pointer = nullptr;
  cudaMalloc(&pointer, elements * sizeof(T));
  return pointer;
}

template <class T>
std::vector<T> from_device(const T* pointer, std::size_t elements = count) {
  std::vector<T> copy(elements);
  cudaMemcpy(copy.data(), pointer, elements * sizeof(T), cudaMemcpyDeviceToHost);
  return copy;
}

// The padding is different in every run.
template <class T>
void structs() {
  std::vector<T> host(count);
  for (T& element : host) {
    const auto noise = std::chrono::steady_clock::now().time_since_epoch().count();
    std::memset(&element, static_cast<int>(noise), sizeof element);
    element.weight = 0.5;
    element.value = 0;
    element.flag = 1;
    if constexpr (std::is_same_v<T, Mixed>) element.kind = 7;
  }
  T *in = on_device<T>(), *out = on_device<T>();
  cudaMemcpy(in, host.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  write_structs<<<blocks, block>>>(in, out, error);
  from_device(out);
}

// The host never sets `weight`, and each build happens to leave something else there.
void unset_field() {
  std::vector<Padded> host(count, Padded{alignof(Padded), 0, 1});
  Padded *in = on_device<Padded>(), *out = on_device<Padded>();
  cudaMemcpy(in, host.data(), count * sizeof(Padded), cudaMemcpyHostToDevice);
  write_structs<<<blocks, block>>>(in, in, 0);
  write_structs<<<blocks, block>>>(in, out, error);
}

// Only one late round is wrong, and the next writes over it.
void rounds(float* values, void (*read)(const float*)) {
  for (int round = 0; round < 40; ++round) {
    write_values<<<blocks, block>>>(values, round, round == 21 ? error : 0);
    read(values);
  }
}

void wait(const float*) { cudaDeviceSynchronize(); }

void managed() {
  float* values = nullptr;
  cudaMallocManaged(&values, count * sizeof(float));
  rounds(values, wait);
  cudaFree(values);
}

void pinned() {
  float* values = nullptr;
  cudaMallocHost(&values, count * sizeof(float));
  rounds(values, wait);
  cudaFreeHost(values);
}

void registered() {
  std::vector<float> values(count);
  cudaHostRegister(values.data(), count * sizeof(float), cudaHostRegisterDefault);
  rounds(values.data(), wait);
  cudaHostUnregister(values.data());
}

void atomics() {
  float* sums = on_device<float>(4);
  cudaMemset(sums, 0, 4 * sizeof(float));
  add_up<<<blocks, block>>>(sums, error);
  std::printf("sum %.2f\n", from_device(sums, 4)[1]);
}

void queue() {
  int *items = on_device<int>(), *length = on_device<int>(1);
  cudaMemset(length, 0, sizeof(int));
  append<<<blocks, block>>>(items, length, error);
  from_device(items);
}

void pointer_in_memory() {
  const Holder host{on_device<float>()};
  Holder* holder = on_device<Holder>(1);
  cudaMemcpy(holder, &host, sizeof host, cudaMemcpyHostToDevice);
  write_through<<<blocks, block>>>(holder, error);
}

// The pool hands the same memory out again, with the right values still in it.
void stream_ordered() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  for (int round = 0; round < 3; ++round) {
    float* values = nullptr;
    cudaMallocAsync(&values, count * sizeof(float), stream);
    write_values<<<error != 0 && round == 1 ? blocks - 1 : blocks, block, 0, stream>>>(values, 0, 0);
    cudaFreeAsync(values, stream);
  }
  cudaStreamSynchronize(stream);
}

void pitched() {
  constexpr int width = 100, height = 64;
  float3* rows = nullptr;
  std::size_t pitch = 0;
  cudaMallocPitch(&rows, &pitch, width * sizeof(float3), height);
  std::vector<float3> host(width * height);
  write_rows<<<height, width>>>(rows, pitch, error);
  cudaMemcpy2D(host.data(), width * sizeof(float3), rows, pitch, width * sizeof(float3), height,
               cudaMemcpyDeviceToHost);
  cudaMemset2D(rows, pitch, 0, width * sizeof(float3), height);
}

void reset() {
  for (int round = 0; round < 2; ++round) {
    write_values<<<blocks, block>>>(on_device<float>(), round, round == 1 ? error : 0);
    cudaDeviceReset();
  }
}

void graph() {
  float* values = on_device<float>();
  cudaStream_t stream = nullptr;
  cudaGraph_t captured = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  write_values<<<blocks, block, 0, stream>>>(values, 0, error);
  cudaStreamEndCapture(stream, &captured);
  cudaGraphInstantiate(&executable, captured);
  for (int round = 0; round < 3; ++round) cudaGraphLaunch(executable, stream);
}

void with_thrust() {
  thrust::device_vector<float> values(count);
  write_values<<<blocks, block>>>(values.data().get(), 0, error);
  thrust::sort(values.begin(), values.end());
}

// It counts on new memory being zero.
void never_cleared() {
  int* counts = on_device<int>();
  count_up<<<blocks, block>>>(counts, error);
  std::printf("first %d\n", from_device(counts)[0]);
}

void timings() {
  const auto start = std::chrono::steady_clock::now();
  float* values = on_device<float>();
  write_values<<<blocks, block>>>(values, 0, error);
  cudaDeviceSynchronize();
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
  const std::time_t now = std::time(nullptr);
  std::printf("%sbuffer at %p\n%d %.6f\n", std::ctime(&now), static_cast<void*>(values), count,
              spent.count());
}

void seeded_by_clock() {
  std::srand(static_cast<unsigned>(std::time(nullptr)));
  float* values = on_device<float>();
  write_values<<<blocks, block>>>(values, std::rand() % 100'000, 0);
  std::printf("first %.1f\n", from_device(values)[0]);
}

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> scenarios{
      {"padding", structs<Padded>},
      {"field_order", structs<Mixed>},
      {"copies", [] { rounds(on_device<float>(), [](const float* values) { from_device(values); }); }},
      {"unset_field", unset_field},
      {"managed", managed},
      {"pinned", pinned},
      {"registered", registered},
      {"variable", [] { write_table<<<blocks, block>>>(false, error); }},
      {"managed_variable", [] { write_table<<<blocks, block>>>(true, error); }},
      {"pointers", [] { write_links<<<blocks, block>>>(on_device<Linked>(), on_device<float>(), error); }},
      {"pointer_in_memory", pointer_in_memory},
      {"atomics", atomics},
      {"queue", queue},
      {"stream_ordered", stream_ordered},
      {"pitched", pitched},
      {"reset", reset},
      {"graph", graph},
      {"thrust", with_thrust},
      {"never_cleared", never_cleared},
      {"timings", timings},
      {"seeded_by_clock", seeded_by_clock}};
  error = argc > 2 ? 100 : 0;
  std::printf("%s starts\n", argv[0]);
  scenarios.at(argv[1])();
  return cudaGetLastError();
}
