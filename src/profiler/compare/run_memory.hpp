#pragma once

#include <deque>
#include <map>
#include <memory>

#include "binary/mapped_file.hpp"
#include "compare/value_deviation.hpp"
#include "recording/memory_log.hpp"

namespace coalesce {

// What one process's memory held, with the types that its kernels gave it.
class ProcessMemory {
 public:
  // From each offset in a buffer up to the next, elements of one type. Empty if no type is known.
  using Regions = std::map<std::uint64_t, const ElementLayout*>;

  struct BufferFacts {
    std::optional<BufferUse> first_use;
    std::vector<std::size_t> sightings;
    std::shared_ptr<const Regions> last_regions = std::make_shared<Regions>();
    bool was_written = false;
    bool was_read_by_host = false;
  };

  // It reads the program's debug information, so the program must not have been built again.
  explicit ProcessMemory(MemoryLog read);

  const BufferFacts& facts_of(std::uint32_t buffer) const { return facts_[buffer]; }
  const std::string& name_of_kernel(std::uint32_t kernel) const {
    return kernel_names_[kernel];
  }  // demangled
  std::string name_of_buffer(std::uint32_t buffer) const;

  const std::deque<ElementLayout>& layouts() const { return layouts_; }

  // One for each region.
  std::vector<Elements> elements_of(std::size_t sighting) const;

  // Whether both hold the same bytes of one buffer, read as the same types.
  bool shows_the_same(std::size_t sighting, std::size_t another) const;

  const MemoryLog log;

 private:
  bool is_address(std::uint64_t word) const;
  void add_region(BufferFacts& facts, const Buffer& buffer, std::uint64_t offset,
                  std::optional<ElementLayout> layout);

  MappedFile images_;
  std::vector<std::string> kernel_names_;
  std::vector<BufferFacts> facts_;
  std::deque<ElementLayout> layouts_;
  std::vector<std::shared_ptr<const Regions>> regions_;  // at each sighting
  std::map<std::uint64_t, std::uint64_t> ends_by_base_;  // of all that was ever allocated, joined
};

// In the order in which the processes first used the GPU.
using RunMemory = std::deque<ProcessMemory>;

// The folder may be removed afterwards.
RunMemory read_run_memory(const std::filesystem::path& folder);

}  // namespace coalesce
