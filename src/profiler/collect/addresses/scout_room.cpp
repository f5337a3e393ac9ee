#include "collect/addresses/scout_room.hpp"

#include <algorithm>
#include <array>

#include "collect/addresses/sanitizer.hpp"
#include "collect/driver/driver.hpp"
#include "collect/driver/kernel_call.hpp"
#include "collect/driver/trace.hpp"

namespace coalesce {
namespace {

using table::UndoLog;

constexpr std::uint64_t least_free_bytes = 32U << 20U;
constexpr std::uint64_t table_bytes = (sizeof(table::Table) + 255) / 256 * 256;

UndoLog log_at(std::uint64_t base, std::uint64_t sectors) {
  const std::uint64_t keys = base + sectors * sizeof(UndoLog::Sector);
  return {reinterpret_cast<UndoLog::Sector*>(base), reinterpret_cast<table::Count*>(keys),
          reinterpret_cast<unsigned*>(keys + sectors * sizeof(table::Count)), static_cast<unsigned>(sectors)};
}

void queue_clearing(const UndoLog& log, CUstream stream) {
  COALESCE_CHECK(cuMemsetD8Async, reinterpret_cast<CUdeviceptr>(log.keys), 0,
                 log.capacity * (UndoLog::bytes_per_sector - sizeof(UndoLog::Sector)), stream);
}

std::uint64_t free_device_bytes() {
  std::size_t available = 0, total = 0;
  return driver.cuMemGetInfo(&available, &total) == CUDA_SUCCESS ? available : 0;
}

}  // namespace

bool DeviceMemory::reserve(std::uint64_t bytes) {
  release();
  CUdeviceptr base = 0;
  if (driver.cuMemAlloc(&base, bytes) == CUDA_SUCCESS) range_ = {base, bytes};
  return range_.base != 0;
}

void DeviceMemory::release() {
  if (range_.base != 0) driver.cuMemFree(range_.base);
  range_ = {};
}

// Stacks that the GPU has no room for would make all of the program's later launches fail.
void ScoutRoom::try_to_load_callbacks(CUcontext context, const void* patch_image) {
  constexpr std::uint64_t most_stack_bytes = 640;
  has_tried_callbacks_ = true;
  if (has_callbacks_) return;
  CUdevice device = 0;
  COALESCE_CHECK(cuCtxGetDevice, &device);
  const std::uint64_t threads =
      std::uint64_t{device_attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)} *
      device_attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  if (free_device_bytes() < threads * most_stack_bytes + least_free_bytes) return;
  Trace trace;
  try {
    COALESCE_CHECK_SANITIZER(sanitizerAddPatches, patch_image, context);
  } catch (const std::runtime_error& error) {
    throw EngineUnavailable(std::string("the address engine does not support this GPU: ") + error.what());
  }
  has_callbacks_ = true;
  // The stacks grow when the context next runs something, and a new limit makes that now.
  if (std::size_t bytes = 0; driver.cuCtxGetLimit(&bytes, CU_LIMIT_STACK_SIZE) == CUDA_SUCCESS)
    driver.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, bytes);
  trace.step("  load the callbacks");
}

void ScoutRoom::open(CUcontext context, const void* patch_image, const void* helpers_image) {
  if (table() != 0) return;
  try_to_load_callbacks(context, patch_image);
  Trace trace;
  free_bytes_ = free_device_bytes();
  if (!has_callbacks_ || free_bytes_ < least_free_bytes)
    throw std::runtime_error("the GPU had too little free memory for a sample");
  if (stream_ == nullptr) COALESCE_CHECK(cuStreamCreate, &stream_, CU_STREAM_NON_BLOCKING);
  if (side_stream_ == nullptr) COALESCE_CHECK(cuStreamCreate, &side_stream_, CU_STREAM_NON_BLOCKING);
  if (undo_ == nullptr) {
    CUmodule module = nullptr;
    COALESCE_CHECK(cuModuleLoadDataEx, &module, helpers_image, 0, nullptr, nullptr);
    COALESCE_CHECK(cuModuleGetFunction, &find_stand_ins_, module, "coalesce_find_stand_ins");
    COALESCE_CHECK(cuModuleGetFunction, &undo_, module, "coalesce_undo");
  }
  if (!kept_.reserve(table_offset + table_bytes + kept_log_sectors * UndoLog::bytes_per_sector))
    throw std::runtime_error("the GPU had too little free memory for a sample");
  try {
    queue_clearing(log_for(0), stream_);
    // No scout may start before it is known that it can be undone.
    check(queue_undo(log_for(0)), "cuLaunchKernelEx");
  } catch (...) {
    kept_.release();
    throw;
  }
  trace.step("  make room");
}

std::uint64_t ScoutRoom::most_log_sectors() const {
  return std::max(kept_log_sectors,
                  std::min(most_borrowed_bytes, free_bytes_ / 4) / UndoLog::bytes_per_sector);
}

UndoLog ScoutRoom::log_for(std::uint64_t sectors) {
  const UndoLog kept = log_at(table() + table_bytes, kept_log_sectors);
  if (sectors <= kept_log_sectors) return kept;
  sectors = (sectors + 31) / 32 * 32;
  const std::uint64_t bytes = sectors * UndoLog::bytes_per_sector;
  if (borrowed_log_.range().bytes < bytes && !borrowed_log_.reserve(bytes)) return kept;
  const UndoLog log = log_at(borrowed_log_.range().base, sectors);
  queue_clearing(log, stream_);
  return log;
}

CUresult ScoutRoom::queue_undo(UndoLog log) const {
  constexpr unsigned block = 256;
  std::array<void*, 1> arguments{&log};
  return launch({undo_, {(log.capacity + block - 1) / block}, {block}, 0, stream_, arguments.data()});
}

void ScoutRoom::launch_nothing() const {
  UndoLog empty{};
  std::array<void*, 1> arguments{&empty};
  check(launch({.handle = undo_, .stream = side_stream_, .parameters = arguments.data()}),
        "cuLaunchKernelEx");
  COALESCE_CHECK(cuStreamSynchronize, side_stream_);
}

StandIns ScoutRoom::find_stand_ins() const {
  CUdeviceptr own_table = table(), addresses = own_table + offsetof(table::Table, requests);
  std::array<void*, 2> arguments{&own_table, &addresses};
  check(launch({.handle = find_stand_ins_, .stream = stream_, .parameters = arguments.data()}),
        "cuLaunchKernelEx");
  StandIns stand_ins;
  COALESCE_CHECK(cuMemcpyAsync, reinterpret_cast<CUdeviceptr>(&stand_ins), addresses, sizeof stand_ins,
                 stream_);
  COALESCE_CHECK(cuStreamSynchronize, stream_);
  return stand_ins;
}

table::Range ScoutRoom::heap() {
  std::size_t bytes = 0;
  if (heap_.range().base == 0 && driver.cuCtxGetLimit(&bytes, CU_LIMIT_MALLOC_HEAP_SIZE) == CUDA_SUCCESS)
    heap_.reserve(std::min<std::uint64_t>({bytes, most_borrowed_bytes, free_bytes_ / 4}));
  return heap_.range();
}

void ScoutRoom::end_sample() {
  borrowed_log_.release();
  heap_.release();
  if (is_in_the_way_of(0)) give_way();
}

// Asking the driver takes a while, so the room counts the program's allocations until they come near.
bool ScoutRoom::is_in_the_way_of(std::uint64_t bytes) {
  if (table() == 0) return false;
  if (free_bytes_ / 2 < spare_bytes + bytes) free_bytes_ = free_device_bytes();
  free_bytes_ -= std::min(bytes, free_bytes_);
  return free_bytes_ < spare_bytes;
}

void ScoutRoom::abandon() {
  for (DeviceMemory* memory : {&kept_, &borrowed_log_, &heap_}) memory->abandon();
}

}  // namespace coalesce
