#pragma once

#include <algorithm>
#include <optional>
#include <set>

#include "collect/results/memory_reader.hpp"
#include "recording/memory_log.hpp"

namespace coalesce {

struct WatchedBuffer {
  Buffer described;
  std::uint32_t id = 0;  // in the log
  CUcontext context = nullptr;
  std::optional<std::uint64_t> first_digest;  // as the first kernel that could reach it found it
  bool was_written = false;
  bool is_argument = false;
  bool has_started = false;  // the log has what it held when it first was an argument
  std::uint64_t launches_when_seen = 0;
  std::map<std::uint64_t, BufferUse> uses;  // the latest at each offset

  Allocation whole() const { return {described.base, described.bytes}; }
  bool is_host_visible() const {
    return described.kind == BufferKind::managed || described.kind == BufferKind::pinned;
  }
};

// The program's live buffers, and the log of what they held. It keeps the disk and the time that this takes
// within bounds that depend only on the program's calls, so that every run is seen alike.
class WatchedBuffers {
 public:
  WatchedBuffers(MemoryLogWriter& log, MemoryReader& reader) : log_(log), reader_(reader) {}

  WatchedBuffer& add(const Buffer& buffer, CUcontext context);
  WatchedBuffer* holding(std::uint64_t address);
  void add_use(WatchedBuffer& buffer, const BufferUse& use);

  // In the order of their allocation.
  std::vector<WatchedBuffer*> those_that(const auto& are_wanted) {
    std::vector<WatchedBuffer*> found;
    for (auto& [base, buffer] : by_base_) {
      if (are_wanted(buffer)) found.push_back(&buffer);
    }
    std::ranges::sort(found, {}, &WatchedBuffer::id);
    return found;
  }

  void forget(const WatchedBuffer& buffer) { by_base_.erase(std::uint64_t{buffer.described.base}); }

  bool can_afford(Occasion occasion);
  std::vector<std::uint64_t> digests_of(const std::vector<WatchedBuffer*>& buffers, Occasion occasion);
  std::uint64_t digest_of(const WatchedBuffer& buffer, const Allocation& stretch, Occasion occasion);

  // Keeps an image for a sighting that has all else, and logs it.
  void log(const WatchedBuffer& buffer, Sighting sighting);

 private:
  struct Spent {
    double seconds = 0;  // estimated
    std::uint64_t sightings = 0;
    ImageBudget images{192U << 20U};
  };

  Spent& spent_on(Occasion occasion);
  void charge(const WatchedBuffer& buffer, std::uint64_t bytes, Occasion occasion);

  MemoryLogWriter& log_;
  MemoryReader& reader_;
  std::map<std::uint64_t, WatchedBuffer> by_base_;
  std::uint32_t added_ = 0;
  Spent on_launches_, on_reads_, on_ends_;
  bool is_thinned_ = false;
  std::map<std::uint64_t, Sighting> kept_by_digest_;
};

}  // namespace coalesce
