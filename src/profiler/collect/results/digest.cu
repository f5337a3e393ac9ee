#include <cstdint>

// A digest is the sum of these over the 8-byte words of a stretch, so threads may add them in any order.
__device__ std::uint64_t digest_of_word(std::uint64_t word, std::uint64_t index) {
  word ^= (index + 1) * 0x9e3779b97f4a7c15U;
  for (int round = 0; round < 2; ++round) word = (word ^ word >> 32U) * 0xd6e8feb86659fd93U;
  return word ^ word >> 32U;
}

// Adds the digest of `bytes` bytes to `sum`. It does not depend on where they lie.
extern "C" __global__ void coalesce_digest(const unsigned char* start, std::uint64_t bytes,
                                           unsigned long long* sum) {
  constexpr unsigned word_bytes = sizeof(std::uint64_t);
  const bool is_aligned = reinterpret_cast<std::uint64_t>(start) % word_bytes == 0;
  unsigned long long own = 0;
  for (std::uint64_t index = blockIdx.x * blockDim.x + threadIdx.x; index * word_bytes < bytes;
       index += gridDim.x * blockDim.x) {
    const std::uint64_t offset = index * word_bytes;
    std::uint64_t word = 0;
    if (is_aligned && offset + word_bytes <= bytes) {
      word = reinterpret_cast<const std::uint64_t*>(start)[index];
    } else {
      for (unsigned i = 0; i < word_bytes && offset + i < bytes; ++i)
        word |= std::uint64_t{start[offset + i]} << 8 * i;
    }
    own += digest_of_word(word, index);
  }
  for (int distance = warpSize / 2; distance > 0; distance /= 2) own += __shfl_xor_sync(~0U, own, distance);
  if (threadIdx.x % warpSize == 0) atomicAdd(sum, own);
}
