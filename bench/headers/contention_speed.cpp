#include "buffers.hpp"
#include "jit_module.hpp"

namespace bench {
namespace {

// Prints each kernel's time. They must all give what the first does, starting from zeros.
void compare(buffers& memory, const jit_module& module, const std::vector<std::string>& kernels,
             std::size_t blocks, std::size_t count, std::size_t out_bytes) {
  const auto clear = [=](void* array) { aligned::check_cuda(cudaMemset(array, 0, out_bytes), "cudaMemset"); };
  clear(memory.expected.data());
  module.launch(kernels[0], blocks, 256, {memory.in.data(), memory.expected.data(), count})();
  std::vector<work> contenders;
  for (const std::string& kernel : kernels) {
    contenders.push_back(module.launch(kernel, blocks, 256, {memory.in.data(), memory.out.data(), count}));
    memory.verify([&] { clear(memory.out.data()), contenders.back()(); }, kernel, out_bytes);
  }
  for (const float ms : median_ms(contenders, 7)) std::printf(" %.3f |", ms);
  std::printf("\n");
}

}  // namespace

void contention_speed() {
  buffers memory;
  memory.refill();
  const std::string cuda_headers = "-I" ALIGNED_CUDA_INCLUDE_DIR;
  const jit_module module(start_compiling("contention.cu", {cuda_headers, cuda_headers + "/cccl"}).get());

  constexpr std::size_t side = 8192;
  std::printf(
      "\nTranspose 8192 x 8192 floats, ms\n\n"
      "| [32][32] | [32][33] | padded_tile | swizzled_tile |\n|---|---|---|---|\n|");
  compare(memory, module, {"plain_tile", "padded_by_hand", "padded_tile", "swizzled_tile"},
          side * side / 1024, side, side * side * 4);

  std::printf(
      "\n4,194,304 additions to random bins, ms\n\n"
      "| Type | Bins | atomicAdd | warp_atomic_add | Cooperative groups |\n|---|---|---|---|---|\n");
  for (const std::string type : {"int", "float"}) {
    for (const std::size_t bins : {1, 4, 32, 1024, 65536}) {
      std::printf("| %s | %zu |", type.c_str(), bins);
      compare(memory, module, {"plain_" + type, "warp_" + type, "groups_" + type}, 16384, bins, bins * 4);
    }
  }
}

}  // namespace bench
