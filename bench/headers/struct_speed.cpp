#include <random>

#include "buffers.hpp"
#include "jit_module.hpp"

namespace bench {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

struct shape {
  std::size_t bytes;
  std::size_t alignment = 1;  // the fields' own, if that is more
};

// Compiles kernels/structs.cu for every shape at once. Nothing is timed until the processor is quiet again.
template <class Visit>
void for_each_shape(const std::vector<shape>& shapes, const std::string& part, const Visit& visit) {
  std::vector<std::future<std::string>> cubins;
  cubins.reserve(shapes.size());
  for (const shape& type : shapes) {
    cubins.push_back(
        start_compiling("structs.cu", {"-w", "-D" + part, "-DBYTES=" + std::to_string(type.bytes),
                                       "-DALIGNMENT=" + std::to_string(type.alignment)}));
  }
  for (const auto& cubin : cubins) cubin.wait();
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    std::printf("| %zu%s |", shapes[i].bytes, shapes[i].alignment == 1 ? "" : ", aligned");
    visit(shapes[i].bytes, jit_module(cubins[i].get()));
    std::printf("\n");
  }
}

std::size_t structs_in(std::size_t bytes, std::size_t size) { return bytes / size / 512 * 512; }

void sweep_one_size(buffers& memory, std::size_t size, const jit_module& module) {
  constexpr unsigned threads = 128;
  const std::size_t count = structs_in(512 * mebibyte, size);
  const std::size_t bytes = count * size;
  const auto launch = [&](const char* name, std::size_t blocks, void* to) {
    return module.launch(name, blocks, threads, {memory.in.data(), to, count});
  };
  aligned::device_array<unsigned> counted(2);
  launch("count_blocks", 1, counted.data())();
  const std::vector<unsigned> blocks = counted.to_host();
  void* out = memory.out.data();

  const work warp = launch("warp", count / threads, out);
  const work elementwise = launch("elementwise", blocks[0], out);
  launch("plain", count / threads, memory.expected.data())();
  memory.verify(warp, "warp_load", bytes);
  memory.verify(elementwise, "elementwise", bytes);

  const work in_place = launch("elementwise_in_place", blocks[1], out);
  launch("plain_in_place", count / threads, memory.expected.data())();
  memory.verify([&] { elementwise(), in_place(); }, "elementwise in place", bytes);

  const work copy = launch("elementwise_copy", blocks[0], out);
  aligned::check_cuda(cudaMemcpy(memory.expected.data(), memory.in.data(), bytes, cudaMemcpyDeviceToDevice),
                      "cudaMemcpy");
  launch("plain_in_place", count / threads, memory.expected.data())();
  memory.verify(copy, "elementwise copy", bytes);

  const std::vector<float> ms = median_ms(
      {memory.copy(bytes), launch("plain", count / threads, out), warp, elementwise, copy, in_place}, 5);
  for (std::size_t i = 1; i < ms.size(); ++i) std::printf(" %.1f%% |", 100 * ms[0] / ms[i]);
}

// How many times as fast the kernel `warp<suffix>` is as `plain<suffix>`, which must give the same result.
float speed_up(buffers& memory, const jit_module& module, const std::string& suffix, std::size_t blocks,
               unsigned threads, jit_module::arguments with, std::size_t out_bytes) {
  const work plain = module.launch("plain" + suffix, blocks, threads, with);
  const work warp = module.launch("warp" + suffix, blocks, threads, with);
  with.out = memory.expected.data();
  module.launch("plain" + suffix, blocks, threads, with)();
  memory.verify(warp, "warp" + suffix, out_bytes);
  const std::vector<float> ms = median_ms({plain, warp}, 7);
  return ms[0] / ms[1];
}

}  // namespace

void size_sweep() {
  std::vector<shape> shapes;
  for (std::size_t size = 1; size <= 33; ++size) shapes.push_back({size});
  for (const std::size_t size :
       {36,  40,  44,  47,  48,  52,  56,  60,  63,  64,  65,  72,   80,   96,   100,  112, 127,
        128, 129, 144, 160, 192, 200, 210, 224, 250, 255, 256, 257,  260,  288,  300,  301, 320,
        384, 400, 448, 510, 512, 520, 600, 700, 765, 768, 896, 1000, 1020, 1022, 1023, 1024}) {
    shapes.push_back({size});
  }
  buffers memory;
  memory.refill();
  std::printf(
      "\nChange 512 MiB of structs, 128 threads a block: share of cudaMemcpy's speed\n\n"
      "| Bytes | Every field: plain | warp_load | elementwise | Three fields: elementwise, in a copy | in "
      "place |\n"
      "|---|---|---|---|---|---|\n");
  for_each_shape(shapes, "SWEEP",
                 [&](std::size_t size, const jit_module& module) { sweep_one_size(memory, size, module); });
}

void grid_speed() {
  const std::pair<std::size_t, unsigned> grids[] = {{132, 32},  {64, 256},   {132, 512},
                                                    {528, 256}, {1056, 256}, {8448, 256}};
  buffers memory;
  memory.refill();
  std::printf(
      "\nGrid-stride loops over 128 MiB: warp access over plain access, to copy / only to read\n\n| Bytes |");
  for (const auto& [blocks, threads] : grids) std::printf(" %zu x %u |", blocks, threads);
  std::printf(
      " Share of cudaMemcpy, plain / warp / elementwise: 64 x 256 | 1056 x 256 "
      "|\n|---|---|---|---|---|---|---|---|---|\n");
  const std::vector<shape> shapes = {{3},  {6},  {8},  {12},     {16}, {16, 16}, {20}, {24},
                                     {28}, {32}, {44}, {48, 16}, {64}, {100},    {200}};
  for_each_shape(shapes, "GRIDS", [&](std::size_t size, const jit_module& module) {
    jit_module::arguments with{memory.in.data(), memory.out.data(), structs_in(128 * mebibyte, size)};
    for (const auto& [blocks, threads] : grids) {
      const float copy = speed_up(memory, module, "", blocks, threads, with, with.count * size);
      std::printf(" %.2f / %.2f |", copy,
                  speed_up(memory, module, "_read", blocks, threads, with, with.count * 4));
    }
    with.count = structs_in(512 * mebibyte, size);
    module.launch("plain", 1056, 256, {with.in, memory.expected.data(), with.count})();
    for (const std::size_t blocks : {64, 1056}) {
      const auto launch = [&](const char* name) { return module.launch(name, blocks, 256, with); };
      memory.verify(launch("elementwise"), "elementwise", with.count * size);
      const auto ms = median_ms(
          {memory.copy(with.count * size), launch("plain"), launch("warp"), launch("elementwise")}, 5);
      std::printf(" %.0f%% / %.0f%% / %.0f%% |", 100 * ms[0] / ms[1], 100 * ms[0] / ms[2],
                  100 * ms[0] / ms[3]);
    }
  });
}

void gather_speed() {
  constexpr std::size_t lookups = 2 * mebibyte;
  struct table {
    std::size_t bytes;
    std::size_t run;  // neighbouring lanes that want the same struct
  };
  buffers memory;
  memory.refill();
  std::printf(
      "\nGather 2,097,152 structs at random: warp_load over plain access\n\n"
      "| Bytes | From 32 KiB (L1) | From 16 MiB (L2) | From 1 GiB | From 16 MiB, each by four lanes "
      "|\n|---|---|---|---|---|\n");
  const std::vector<shape> shapes = {{12},  {20},  {24},     {28},     {32},     {36},      {40},
                                     {44},  {48},  {52},     {64},     {76},     {100},     {128},
                                     {156}, {200}, {32, 16}, {48, 16}, {64, 16}, {128, 16}, {192, 16}};
  std::vector<unsigned> draws(lookups);
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run gathers the same structs
  std::generate(draws.begin(), draws.end(), std::minstd_rand(lookups));
  for_each_shape(shapes, "GATHER", [&](std::size_t size, const jit_module& module) {
    for (const table from :
         {table{mebibyte / 32, 1}, {16 * mebibyte, 1}, {gibibyte, 1}, {16 * mebibyte, 4}}) {
      const auto count = static_cast<unsigned>(from.bytes / size);
      std::vector<unsigned> chosen(lookups);
      for (std::size_t i = 0; i < lookups; ++i) chosen[i] = draws[i - i % from.run] % count;
      const aligned::device_array<unsigned> indices(chosen);
      std::printf(" %.2f |",
                  speed_up(memory, module, "", lookups / 256, 256,
                           {memory.in.data(), memory.out.data(), count, indices.data()}, lookups * 4));
    }
  });
}

}  // namespace bench
