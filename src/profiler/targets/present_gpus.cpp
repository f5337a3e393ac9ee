#include "targets/present_gpus.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>

namespace coalesce {
namespace {

// The driver is neither linked nor its header included, so that this builds and runs without one.
template <class... Parameters>
bool succeeds(void* driver, const char* function, Parameters... arguments) {
  const auto call = reinterpret_cast<int (*)(Parameters...)>(dlsym(driver, function));
  return call != nullptr && call(arguments...) == 0;
}

}  // namespace

std::vector<Gpu> present_gpus() {
  constexpr int capability_major = 75, capability_minor = 76;  // CUdevice_attribute
  void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  int version = 0, count = 0;
  if (driver == nullptr || !succeeds(driver, "cuInit", 0U) ||
      !succeeds(driver, "cuDriverGetVersion", &version) || !succeeds(driver, "cuDeviceGetCount", &count)) {
    return {};
  }
  std::vector<Gpu> gpus;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0, major = 0, minor = 0;
    std::array<char, 256> name{};
    if (!succeeds(driver, "cuDeviceGet", &device, ordinal) ||
        !succeeds(driver, "cuDeviceGetAttribute", &major, capability_major, device) ||
        !succeeds(driver, "cuDeviceGetAttribute", &minor, capability_minor, device) ||
        !succeeds(driver, "cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), device)) {
      continue;
    }
    const auto capability = static_cast<unsigned>(major * 10 + minor);
    if (std::ranges::find(gpus, capability, &Gpu::capability) == gpus.end()) {
      gpus.push_back({capability, static_cast<unsigned>(version), name.data()});
    }
  }
  return gpus;
}

}  // namespace coalesce
