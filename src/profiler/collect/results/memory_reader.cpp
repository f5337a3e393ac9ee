#include "collect/results/memory_reader.hpp"

#include <array>

#include "collect/driver/driver.hpp"
#include "collect/driver/kernel_call.hpp"
#include "recording/memory_image.hpp"

namespace coalesce {

MemoryReader::Context& MemoryReader::current() {
  CUcontext handle = nullptr;
  COALESCE_CHECK(cuCtxGetCurrent, &handle);
  Context& context = contexts_[handle];
  if (context.stream == nullptr) COALESCE_CHECK(cuStreamCreate, &context.stream, CU_STREAM_NON_BLOCKING);
  return context;
}

std::vector<std::uint64_t> MemoryReader::digests_of(const std::vector<Allocation>& stretches) {
  constexpr std::size_t batch = 1024, sum_bytes = sizeof(std::uint64_t);
  constexpr std::uint32_t block = 256;
  constexpr std::uint64_t most_blocks = 4096, bytes_per_block = 16U << 10U;
  Context& context = current();
  if (context.sums == 0) {
    CUmodule module = nullptr;
    COALESCE_CHECK(cuModuleLoadDataEx, &module, digest_image_, 0, nullptr, nullptr);
    COALESCE_CHECK(cuModuleGetFunction, &context.digest, module, "coalesce_digest");
    COALESCE_CHECK(cuMemAlloc, &context.sums, batch * sum_bytes);
  }
  std::vector<std::uint64_t> digests(stretches.size());
  for (std::size_t first = 0; first < stretches.size(); first += batch) {
    const std::size_t count = std::min(batch, stretches.size() - first);
    COALESCE_CHECK(cuMemsetD8Async, context.sums, 0, count * sum_bytes, context.stream);
    for (std::size_t i = 0; i < count; ++i) {
      Allocation stretch = stretches[first + i];
      CUdeviceptr sum = context.sums + i * sum_bytes;
      std::array<void*, 3> arguments{&stretch.base, &stretch.bytes, &sum};
      const auto blocks =
          static_cast<std::uint32_t>(std::min(stretch.bytes / bytes_per_block + 1, most_blocks));
      check(launch({context.digest, {blocks}, {block}, 0, context.stream, arguments.data()}),
            "cuLaunchKernelEx");
    }
    COALESCE_CHECK(cuMemcpyAsync, reinterpret_cast<CUdeviceptr>(&digests[first]), context.sums,
                   count * sum_bytes, context.stream);
    COALESCE_CHECK(cuStreamSynchronize, context.stream);
  }
  return digests;
}

std::string MemoryReader::image_of(const Allocation& stretch, std::uint64_t kept_bytes) {
  CUstream stream = current().stream;
  std::string image(kept_bytes, '\0');
  auto next = reinterpret_cast<CUdeviceptr>(image.data());
  MemoryImage::for_each_part(stretch.bytes, kept_bytes, [&](std::uint64_t offset, std::uint64_t size) {
    COALESCE_CHECK(cuMemcpyAsync, next, stretch.base + offset, size, stream);
    next += size;
  });
  COALESCE_CHECK(cuStreamSynchronize, stream);
  return image;
}

void MemoryReader::write(std::uint64_t address, const std::string& bytes) {
  CUstream stream = current().stream;
  COALESCE_CHECK(cuMemcpyAsync, address, reinterpret_cast<CUdeviceptr>(bytes.data()), bytes.size(), stream);
  COALESCE_CHECK(cuStreamSynchronize, stream);
}

void MemoryReader::fill(const Allocation& stretch, std::uint8_t value) {
  CUstream stream = current().stream;
  COALESCE_CHECK(cuMemsetD8Async, stretch.base, value, stretch.bytes, stream);
  COALESCE_CHECK(cuStreamSynchronize, stream);
}

}  // namespace coalesce
