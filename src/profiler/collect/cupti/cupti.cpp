#include "collect/cupti/cupti.hpp"

#include <array>
#include <cstdlib>
#include <filesystem>

#include "collect/driver/driver.hpp"
#include "recording/session.hpp"

namespace coalesce {
namespace {

// Two copies in one process would fight over the driver's hooks.
void* open_cupti() {
  for (const char* name : {"libcupti.so.13", "libcupti.so.12"}) {
    if (void* loaded = dlopen(name, RTLD_NOW | RTLD_NOLOAD)) return loaded;
  }
  const char* file = std::getenv(cupti_variable);
  return open_library(file != nullptr ? file : "libcupti.so");
}

std::string message_of(CUptiResult result, const char* call) {
  const char* name = "an unknown error";
  cupti.cuptiGetResultString(result, &name);
  return std::string(call) + " returned " + name;
}

const char* unsupported_machine(CUdevice device) {
  if (std::array<char, 256> name{};
      driver.cuDeviceGetName(name.data(), name.size(), device) == CUDA_SUCCESS &&
      std::string_view(name.data()).find(" MIG ") != std::string_view::npos)
    return "the GPU is a MIG instance";
  auto query = COALESCE_CUPTI_PARAMS(CUpti_Profiler_DeviceSupported_Params, api, .cuDevice = device,
                                     .api = CUPTI_PROFILER_RANGE_PROFILING);
  if (cupti.cuptiProfilerDeviceSupported(&query) != CUPTI_SUCCESS) return nullptr;
  const std::array obstacles{
      std::pair{query.architecture, "its architecture is not supported"},
      std::pair{query.sli, "SLI is on"},
      std::pair{query.vGpu, "it is a vGPU on which the host has not enabled profiling"},
      std::pair{query.confidentialCompute, "confidential computing is on"},
      std::pair{query.cmp, "it is a mining processor"},
      std::pair{query.wsl, "this WSL setup has no counters"}};
  for (const auto& [support, cause] : obstacles) {
    if (support == CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED ||
        support == CUPTI_PROFILER_CONFIGURATION_DISABLED)
      return cause;
  }
  return nullptr;
}

}  // namespace

void load_cupti() {
  void* library = open_cupti();
  Cupti table;
  COALESCE_CUPTI_CALLS(COALESCE_BIND_MEMBER)
  cupti = table;
}

CuptiError::CuptiError(CUptiResult result, const char* call)
    : std::runtime_error(message_of(result, call)), status(result) {}

void check(CUptiResult status, const char* call) {
  if (status != CUPTI_SUCCESS) throw CuptiError(status, call);
}

Note explain(const CuptiError& error, CUdevice device) {
  switch (error.status) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES: return {NoteKind::counters_denied, error.what()};
    case CUPTI_ERROR_HARDWARE_BUSY:
    case CUPTI_ERROR_OLD_PROFILER_API_INITIALIZED: return {NoteKind::counters_busy, error.what()};
    default: break;
  }
  const char* cause = unsupported_machine(device);
  return {NoteKind::counters_unsupported, cause != nullptr ? cause : error.what()};
}

bool cupti_sees_launches() {
  std::uint32_t cupti_version = 0;
  int driver_version = 0;
  COALESCE_CHECK_CUPTI(cuptiGetVersion, &cupti_version);
  COALESCE_CHECK(cuDriverGetVersion, &driver_version);
  return cupti_version >= 130000 || driver_version < 13000;
}

// CUPTI opens these two by name, which fails unless its folder is on the loader's path or they are loaded.
void load_cupti_helpers() {
  Dl_info found{};
  if (dladdr(reinterpret_cast<void*>(cupti.cuptiSubscribe), &found) == 0) return;
  for (const char* name : {"libnvperf_host.so", "libnvperf_target.so"})
    dlopen(std::filesystem::path(found.dli_fname).replace_filename(name).c_str(), RTLD_LAZY);
}

void start_cupti_profiler() {
  load_cupti_helpers();
  auto start = COALESCE_CUPTI_PARAMS(CUpti_Profiler_Initialize_Params, pPriv);
  COALESCE_CHECK_CUPTI(cuptiProfilerInitialize, &start);
}

std::string chip_of(CUdevice device) {
  auto chip = COALESCE_CUPTI_PARAMS(CUpti_Device_GetChipName_Params, pChipName,
                                    .deviceIndex = static_cast<std::size_t>(device));
  COALESCE_CHECK_CUPTI(cuptiDeviceGetChipName, &chip);
  return chip.pChipName;
}

}  // namespace coalesce
