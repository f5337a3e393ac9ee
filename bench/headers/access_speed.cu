#include <string>

#include "access_kernels.hpp"
#include "buffers.hpp"

namespace bench {
namespace {

constexpr unsigned block_sizes[] = {128, 256, 512};

template <class T>
struct variant {
  std::string family;
  std::string setting;
  void (*kernel)(const T*, T*, std::size_t);
  unsigned threads;
};

template <class T, class Item, int Threads>
void add_cub_transposes(std::vector<variant<T>>& variants) {
  const std::string items = ", " + std::to_string(sizeof(Item)) + "-byte items";
  variants.push_back({"cub", "transpose" + items,
                      cub_kernel<T, Item, Threads, cub::BLOCK_LOAD_TRANSPOSE, cub::BLOCK_STORE_TRANSPOSE>,
                      Threads});
  variants.push_back(
      {"cub", "warp transpose" + items,
       cub_kernel<T, Item, Threads, cub::BLOCK_LOAD_WARP_TRANSPOSE, cub::BLOCK_STORE_WARP_TRANSPOSE>,
       Threads});
}

template <class T, class Scalar, int Threads>
void add_cub(std::vector<variant<T>>& variants) {
  using widest =
      std::conditional_t<sizeof(T) % 16 == 0, uint4, std::conditional_t<sizeof(T) % 8 == 0, uint2, Scalar>>;
  variants.push_back({"cub", "vectorize",
                      cub_kernel<T, Scalar, Threads, cub::BLOCK_LOAD_VECTORIZE, cub::BLOCK_STORE_VECTORIZE>,
                      Threads});
  add_cub_transposes<T, Scalar, Threads>(variants);
  if constexpr (!std::is_same_v<widest, Scalar>) add_cub_transposes<T, widest, Threads>(variants);
}

template <class Scalar, int Count>
void read_modify_write(buffers& memory) {
  using T = record<Scalar, Count>;
  const std::size_t count = gibibyte / sizeof(T) / 512 * 512;
  const std::size_t bytes = count * sizeof(T);
  auto* in = reinterpret_cast<T*>(memory.in.data());
  auto* out = reinterpret_cast<T*>(memory.out.data());

  std::vector<variant<T>> variants;
  for (const unsigned threads : block_sizes) {
    variants.push_back({"plain", "", plain_kernel<T>, threads});
    variants.push_back({"warp", "", warp_kernel<T>, threads});
    variants.push_back({"elementwise", "", elementwise_kernel<T>, threads});
  }
  add_cub<T, Scalar, 128>(variants);
  add_cub<T, Scalar, 256>(variants);

  const auto run = [=](const variant<T>& v, T* to) -> work {
    const unsigned blocks = v.family == "elementwise" ? aligned::elementwise_blocks<T, T>(count, v.threads)
                                                      : static_cast<unsigned>(count / v.threads);
    return [=] { v.kernel<<<blocks, v.threads>>>(in, to, count); };
  };
  memory.refill();
  run(variants[0], reinterpret_cast<T*>(memory.expected.data()))();
  std::vector<work> contenders;
  for (const auto& v : variants) {
    memory.verify(run(v, out), v.family + " " + v.setting, bytes);
    contenders.push_back(run(v, out));
  }
  contenders.push_back(memory.copy(bytes));
  const std::vector<float> ms = median_ms(contenders);

  std::printf("| %zu | %.0f |", sizeof(T), 2e-6 * static_cast<double>(bytes) / ms.back());
  for (const std::string family : {"plain", "warp", "elementwise", "cub"}) {
    std::size_t best = ms.size();
    for (std::size_t i = 0; i < variants.size(); ++i) {
      if (variants[i].family == family && (best == ms.size() || ms[i] < ms[best])) best = i;
    }
    std::printf(" %.1f%% (%u) |", 100 * ms.back() / ms[best], variants[best].threads);
    if (family == "cub") std::printf(" %s |\n", variants[best].setting.c_str());
  }
}

}  // namespace

void access_speed() {
  buffers memory;
  std::printf(
      "\nRead, modify and write 1 GiB: share of cudaMemcpy's speed (best block size)\n\n"
      "| Bytes | cudaMemcpy, GB/s | Plain | warp_load | elementwise | CUB | CUB's best setting "
      "|\n|---|---|---|---|---|---|---|\n");
  for_each_struct(
      [&](auto scalar, auto count) { read_modify_write<decltype(scalar), decltype(count)::value>(memory); });
}

}  // namespace bench
