// Programs in which the first launch of a name says little about the rest. Usage: like-launches CASE

#include <dlfcn.h>

#include <array>
#include <functional>

#include "scenario_support.cuh"

extern "C" void run_step(unsigned* data);

// namesake.cu has a kernel of this name too.
static __global__ void step(unsigned* data) { data[thread_index()] += 1; }

__global__ void gather_column(const unsigned* table, unsigned* column, unsigned rows, unsigned width) {
  for (unsigned row = thread_index(); row < rows; row += gridDim.x * blockDim.x)
    column[row] = table[row * width];
}

__global__ void sweep(unsigned* cells, unsigned along, unsigned across, unsigned time) {
  cells[threadIdx.x * along + blockIdx.x * across] += time;
}

__global__ void assign_cells(unsigned* cells, unsigned spread, unsigned count) {
  cells[thread_index()] = thread_index() * spread % count;
}

// Its arithmetic hides from the clock whether the cells are in order.
__global__ void push(const unsigned* cells, const unsigned* field, unsigned* speeds) {
  auto force = static_cast<float>(field[cells[thread_index()]]);
  for (int i = 0; i < 1500; ++i) force = force * force * 0.5F + 0.1F;
  speeds[thread_index()] += static_cast<unsigned>(100 * force);
}

__global__ void rebuild(unsigned* list, unsigned count) {
  for (unsigned i = thread_index(); i < count; i += gridDim.x * blockDim.x) list[8 * i] += 1;
}

__global__ void count_step(unsigned* steps) { ++*steps; }

__global__ void rebuild_when_due(unsigned* list, const unsigned* steps, unsigned count) {
  if (*steps % 100 != 0) return;
  for (unsigned i = thread_index(); i < count; i += gridDim.x * blockDim.x) list[8 * i] += 1;
}

__global__ void spin(unsigned* data, long long cycles) {
  const long long started = clock64();
  while (clock64() - started < cycles) __nanosleep(1000);
  data[thread_index()] += 1;
}

namespace {

constexpr unsigned wide_grid = 1024;

unsigned* zeroed(std::size_t count) {
  unsigned* data = nullptr;
  must(cudaMalloc(&data, count * sizeof *data));
  must(cudaMemset(data, 0, count * sizeof *data));
  return data;
}

void load_plugins_in_turn(unsigned* data, const std::string& program) {
  for (int round = 0; round < 6; ++round) {
    const std::string file = program + (round % 2 == 0 ? "-1.so" : "-8.so");
    void* plugin = dlopen(file.c_str(), RTLD_NOW);
    must(plugin == nullptr);
    for (int i = 0; i < 50; ++i) reinterpret_cast<decltype(&run_step)>(dlsym(plugin, "run_step"))(data);
    must(cudaDeviceSynchronize());
    dlclose(plugin);
  }
}

void sort_only_at_first(unsigned* speeds) {
  constexpr unsigned count = 1U << 21U;
  unsigned *cells = zeroed(count), *field = zeroed(count);
  for (int i = 0; i <= 500; ++i) {
    if (i < 2) assign_cells<<<count / threads, threads>>>(cells, i == 0 ? 1 : 40503, count);
    push<<<count / threads, threads>>>(cells, field, speeds);
  }
}

}  // namespace

int main(int count, char** words) {
  constexpr unsigned rows = 1U << 25U;
  unsigned* data = zeroed(8 * std::size_t{rows});
  const std::map<std::string, std::function<void()>> cases{
      {"same-name",
       [&] {
         step<<<wide_grid, threads>>>(data);
         for (int i = 0; i < 1000; ++i) run_step(data);
       }},
      {"plugins", [&] { load_plugins_in_turn(data, words[0]); }},
      {"warm-once",
       [&] {
         unsigned* column = zeroed(rows);
         gather_column<<<wide_grid, threads>>>(data, column, 1024, 1);
         gather_column<<<wide_grid, threads>>>(data, column, rows, 8);
       }},
      {"two-axes",
       [&] {
         for (unsigned time = 0; time < 2000; ++time) {
           sweep<<<512, 512>>>(data, 1, 512, time);
           sweep<<<512, 512>>>(data, 512, 1, time);
         }
       }},
      {"one-axis",
       [&] {
         std::array<cudaStream_t, 4> streams{};
         for (cudaStream_t& stream : streams) must(cudaStreamCreate(&stream));
         for (unsigned time = 0; time < 2000; ++time)
           sweep<<<16384, 512, 0, streams.at(time % 4)>>>(data + time % 4 * rows, 1, 512, time);
       }},
      {"two-buffers",
       [&] {
         constexpr unsigned count = 1U << 21U;
         unsigned* field = zeroed(count);
         for (const unsigned spread : {1, 40503}) {
           unsigned* cells = zeroed(count);
           assign_cells<<<count / threads, threads>>>(cells, spread, count);
           push<<<count / threads, threads>>>(cells, field, data);
         }
       }},
      {"mixing", [&] { sort_only_at_first(data); }},
      {"rare",
       [&] {
         for (int i = 1; i <= 5000; ++i) {
           rebuild<<<wide_grid, threads>>>(data, i % 100 == 0 ? rows : 0);
           step<<<8 * wide_grid, threads>>>(data);
         }
       }},
      {"rare-by-data",
       [&] {
         unsigned* steps = zeroed(1);
         for (int i = 0; i < 5000; ++i) {
           count_step<<<1, 1>>>(steps);
           rebuild_when_due<<<wide_grid, threads>>>(data, steps, rows);
         }
       }},
      {"long-kernel",
       [&] {
         spin<<<blocks, threads>>>(data, 1'000'000'000);
         rebuild<<<wide_grid, threads>>>(data, rows);
       }},
  };
  cases.at(count > 1 ? words[1] : "")();
  print_checksum(data);
}
