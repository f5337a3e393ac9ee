#pragma once

#include <cuda.h>

#include <optional>

#include "binary/scout_image.hpp"
#include "collect/addresses/access_table.hpp"

namespace coalesce {

// Device memory that is freed with its owner.
class DeviceMemory {
 public:
  DeviceMemory() = default;
  ~DeviceMemory() { release(); }
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;

  // False if the GPU has no room, and then it holds nothing.
  bool reserve(std::uint64_t bytes);
  void release();

  // The driver takes no calls while it ends a context, and frees the memory itself.
  void abandon() { range_ = {}; }

  const table::Range& range() const { return range_; }

 private:
  table::Range range_{};
};

// What scouts need in one context, which must be current, and idle unless it says otherwise.
class ScoutRoom {
 public:
  static constexpr std::uint64_t kept_log_sectors = 96U << 10U;
  static constexpr std::uint64_t most_borrowed_bytes = 256U << 20U;

  // With less than this free, the room holds no memory between samples.
  static constexpr std::uint64_t spare_bytes = 512U << 20U;

  // The Sanitizer API then deepens every thread's stack for good. This does nothing if the GPU has no room
  // for that.
  void try_to_load_callbacks(CUcontext context, const void* patch_image);
  bool has_tried_callbacks() const { return has_tried_callbacks_; }

  // `helpers_image` holds scout_helpers.cu. Throws if the GPU has no room.
  void open(CUcontext context, const void* patch_image, const void* helpers_image);

  CUstream stream() const { return stream_; }
  CUstream side_stream() const { return side_stream_; }  // for use while a scout runs
  CUdeviceptr table() const { return kept_.range().base != 0 ? kept_.range().base + table_offset : 0; }
  std::uint64_t most_log_sectors() const;
  bool can_borrow_in_full() const {
    return most_log_sectors() == most_borrowed_bytes / table::UndoLog::bytes_per_sector;
  }

  // An empty log. It is the kept one if that will do, or if there is no room for more.
  table::UndoLog log_for(std::uint64_t sectors);
  CUresult queue_undo(table::UndoLog log) const;

  // On the side stream. Each launch empties the instruction caches.
  void launch_nothing() const;

  StandIns find_stand_ins() const;

  // As large as the program's own device heap, within the limit on borrowing.
  table::Range heap();

  // Frees what one sample borrowed, and all else if the GPU is nearly full.
  void end_sample();

  // Whether the program's allocation would leave the GPU nearly full. The context need not be idle.
  bool is_in_the_way_of(std::uint64_t bytes);
  void give_way() { kept_.release(); }

  void abandon();

 private:
  // Allocations start at multiples of 256, so the lower half of the table's address is never 0, as patch.cu
  // needs.
  static constexpr std::uint64_t table_offset = 128;

  bool has_callbacks_ = false;
  bool has_tried_callbacks_ = false;
  CUstream stream_ = nullptr;
  CUstream side_stream_ = nullptr;
  CUfunction undo_ = nullptr;
  CUfunction find_stand_ins_ = nullptr;
  DeviceMemory kept_;  // the table, and then a log
  DeviceMemory borrowed_log_;
  DeviceMemory heap_;
  std::uint64_t free_bytes_ = 0;  // when last asked, less what the program has allocated since
};

}  // namespace coalesce
