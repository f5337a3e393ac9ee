#include "collect/driver/driver.hpp"

#include <array>
#include <thread>

#include "recording/session.hpp"

namespace coalesce {

void load_driver(const std::string& file) {
  constexpr int oldest_version = 12050;  // the first with cuCtxRecordEvent
  void* library = open_library(file);
  decltype(&cuDriverGetVersion) get_version = nullptr;
  bind_entry_point(library, "cuDriverGetVersion", get_version);
  if (int version = 0; get_version(&version) == CUDA_SUCCESS && version < oldest_version) {
    throw EngineUnavailable("the NVIDIA driver is for CUDA " + std::to_string(version / 1000) + "." +
                            std::to_string(version % 1000 / 10) +
                            ", and measuring needs driver R555 (CUDA 12.5) or later");
  }
  Driver table;
  COALESCE_DRIVER_CALLS(COALESCE_BIND_MEMBER)
  bind_entry_point(library, "cuEventElapsedTime", table.event_milliseconds);
  driver = table;
}

std::string error_name(CUresult status) {
  const char* name = nullptr;
  return driver.cuGetErrorName(status, &name) == CUDA_SUCCESS ? name : "CUDA error " + std::to_string(status);
}

void check(CUresult status, const char* call) {
  if (status != CUDA_SUCCESS) throw std::runtime_error(std::string(call) + " returned " + error_name(status));
}

bool is_device_fault(CUresult status) {
  switch (status) {
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_LAUNCH_FAILED: return true;
    default: return false;
  }
}

std::uint32_t device_attribute(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  COALESCE_CHECK(cuDeviceGetAttribute, &value, which, device);
  return static_cast<std::uint32_t>(value);
}

Device describe_device(CUdevice device) {
  const auto attribute = [&](CUdevice_attribute which) { return device_attribute(device, which); };
  std::array<char, 256> name{};
  COALESCE_CHECK(cuDeviceGetName, name.data(), name.size(), device);
  const std::uint32_t architecture = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                                     attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  const double known_rate = common::traits_of(architecture).memory_transfers_per_second;
  const double transfers_per_second =
      known_rate > 0 ? known_rate : 2e3 * attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
  return {
      .name = name.data(),
      .architecture = architecture,
      .multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .l2_bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
      .clock_hz = 1e3 * attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
      .peak_dram_bytes_per_second =
          transfers_per_second * attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8,
  };
}

std::string uuid_of(CUdevice device) {
  CUuuid uuid{};
  COALESCE_CHECK(cuDeviceGetUuid, &uuid, device);
  std::string text;
  for (const char byte : uuid.bytes)
    text += {"0123456789abcdef"[byte >> 4 & 15], "0123456789abcdef"[byte & 15]};
  return text;
}

int function_attribute(CUfunction function, CUfunction_attribute which) {
  int value = 0;
  COALESCE_CHECK(cuFuncGetAttribute, &value, which, function);
  return value;
}

namespace {

template <class Query>
CUresult wait_while_not_ready(Query query, double patience_seconds) {
  constexpr double seconds_to_spin = 2e-3;
  const double started = monotonic_seconds();
  for (;;) {
    const CUresult status = query();
    const double waited = monotonic_seconds() - started;
    if (status != CUDA_ERROR_NOT_READY || waited >= patience_seconds) return status;
    if (waited > seconds_to_spin) std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

}  // namespace

CUresult wait_for(CUevent event, double patience_seconds) {
  return wait_while_not_ready([&] { return driver.cuEventQuery(event); }, patience_seconds);
}

CUresult wait_for(CUstream stream, double patience_seconds) {
  return wait_while_not_ready([&] { return driver.cuStreamQuery(stream); }, patience_seconds);
}

CUresult wait_until_idle(CUcontext context, double patience_seconds) {
  CUevent event = nullptr;
  CUresult status = driver.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING);
  if (status != CUDA_SUCCESS) return status;
  status = driver.cuCtxRecordEvent(context, event);
  if (status == CUDA_SUCCESS) status = wait_for(event, patience_seconds);
  driver.cuEventDestroy(event);
  return status;
}

}  // namespace coalesce
