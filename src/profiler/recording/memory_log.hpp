#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "recording/journal.hpp"
#include "recording/memory_image.hpp"

// What a process's GPU memory held, as its collector saw it. It is only read to compare two runs.
namespace coalesce {

enum class BufferKind { device, managed, pinned, variable };

// An allocation, or a `__device__` variable.
struct Buffer {
  BufferKind kind = BufferKind::device;
  std::uint64_t base = 0;
  std::uint64_t bytes = 0;
  std::uint64_t pitch = 0;   // 0 unless it is pitched
  std::uint64_t width = 0;   // of a pitched row, in bytes
  std::string symbol;        // of a variable
  std::uint32_t kernel = 0;  // of a variable: one that shares its module
};

struct LaunchedKernel {
  std::string symbol;
  std::vector<HostFrame> stack;
  bool has_float_atomics = false;
};

// A kernel's argument pointed into a buffer, which tells the type of what lies there.
struct BufferUse {
  std::uint32_t buffer = 0;
  std::uint64_t offset = 0;
  std::uint32_t kernel = 0;
  std::uint32_t parameter = 0;
  std::uint32_t offset_in_parameter = 0;

  auto operator<=>(const BufferUse&) const = default;
};

enum class Occasion {
  start,  // a buffer is first given to a kernel
  launch,
  repeat,  // of a launch that changed nothing, over memory that was filled as if it were new
  copy,
  synchronisation,
  end,
};

inline bool follows_a_launch(Occasion occasion) {
  return occasion == Occasion::launch || occasion == Occasion::repeat;
}

// A stretch of a buffer at one moment.
struct Sighting {
  std::uint32_t buffer = 0;
  Occasion occasion = Occasion::end;
  std::uint32_t kernel = 0;  // of a launch
  std::uint64_t launch = 0;  // among that kernel's, from 0
  bool was_written = false;  // by that launch; on other occasions, by any kernel
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::uint64_t digest = 0;      // of all those bytes
  std::uint64_t kept_at = 0;     // in the process's file of images
  std::uint64_t kept_bytes = 0;  // as MemoryImage lays them out
  std::uint64_t earlier_uses = 0;
};

struct MemoryLog {
  std::vector<Buffer> buffers;
  std::vector<LaunchedKernel> kernels;
  std::vector<BufferUse> uses;
  std::vector<Sighting> sightings;
  std::string why_incomplete;  // empty unless the collector stopped watching early
  bool is_thinned = false;     // later copies, waits and frees went unseen, but not the end
  std::filesystem::path images;
};

// Throws if the folder cannot be written. For one thread at a time.
class MemoryLogWriter {
 public:
  explicit MemoryLogWriter(const std::filesystem::path& folder);

  void add(const Buffer& buffer);
  void add(const LaunchedKernel& kernel);
  void add(const BufferUse& use);
  void add(const Sighting& sighting);
  void add_stop(const std::string& why);
  void add_thinning();

  // Returns where they lie.
  std::uint64_t add_image(std::string_view bytes);

 private:
  void add_line(const std::string& line);

  std::ofstream events_, images_;
  std::uint64_t image_bytes_ = 0;
};

// One for each process, in the order in which they first used the GPU.
std::vector<MemoryLog> read_memory_logs(const std::filesystem::path& folder);

}  // namespace coalesce
