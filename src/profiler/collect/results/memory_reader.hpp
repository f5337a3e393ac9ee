#pragma once

#include <cuda.h>

#include <map>
#include <string>
#include <vector>

#include "recording/access_profile.hpp"

namespace coalesce {

// Reads and fills the current context's memory, on a stream of its own. All of it throws if the driver fails.
class MemoryReader {
 public:
  explicit MemoryReader(const void* digest_image) : digest_image_(digest_image) {}

  std::vector<std::uint64_t> digests_of(const std::vector<Allocation>& stretches);
  std::string image_of(const Allocation& stretch, std::uint64_t kept_bytes);  // as MemoryImage lays it out
  void fill(const Allocation& stretch, std::uint8_t value);
  void write(std::uint64_t address, const std::string& bytes);

  void context_ending(CUcontext context) { contexts_.erase(context); }

 private:
  struct Context {
    CUstream stream = nullptr;
    CUfunction digest = nullptr;
    CUdeviceptr sums = 0;
  };

  Context& current();

  const void* digest_image_;
  std::map<CUcontext, Context> contexts_;
};

}  // namespace coalesce
