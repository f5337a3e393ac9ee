#include "collect/tracking/failure_watch.hpp"

#include <array>
#include <sstream>

#include "collect/driver/driver.hpp"
#include "collect/tracking/host_stack.hpp"

namespace coalesce {
namespace {

std::ostream& operator<<(std::ostream& out, const Dim3& size) {
  return out << size.x << 'x' << size.y << 'x' << size.z;
}

// The launch's shape, and each limit that it breaks.
std::string shape_against_limits(const KernelCall& call) {
  std::ostringstream text;
  text << "grid " << call.grid << ", block " << call.block;
  const auto compare = [&](std::uint64_t asked, int limit, const char* what) {
    if (asked > static_cast<std::uint64_t>(limit))
      text << "; " << asked << ' ' << what << ", the limit is " << limit;
  };
  if (call.threads() == 0) text << "; a dimension is 0";
  CUfunction function = nullptr;
  CUdevice device = 0;
  if (load_function(call.handle, function) != CUDA_SUCCESS ||
      driver.cuCtxGetDevice(&device) != CUDA_SUCCESS) {
    return text.str();
  }
  const auto kernel_limit = [&](std::uint64_t asked, CUfunction_attribute which, const char* what) {
    if (int limit = 0; driver.cuFuncGetAttribute(&limit, which, function) == CUDA_SUCCESS)
      compare(asked, limit, what);
  };
  const auto device_limit = [&](std::uint64_t asked, CUdevice_attribute which, const char* what) {
    if (int limit = 0; driver.cuDeviceGetAttribute(&limit, which, device) == CUDA_SUCCESS)
      compare(asked, limit, what);
  };
  kernel_limit(call.block.volume(), CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, "threads per block");
  kernel_limit(call.shared_bytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
               "bytes of dynamic shared memory");
  device_limit(call.block.z, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, "threads in z");
  device_limit(call.grid.x, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, "blocks in x");
  device_limit(call.grid.y, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, "blocks in y");
  device_limit(call.grid.z, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, "blocks in z");
  return text.str();
}

// Few programs ask for the JIT's log, so the load is repeated with a buffer for it.
std::string jit_log(const void* image) {
  if (image == nullptr) return "";
  std::array<char, 2048> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  CUmodule module = nullptr;
  if (driver.cuModuleLoadDataEx(&module, image, options.size(), options.data(), values.data()) ==
      CUDA_SUCCESS) {
    driver.cuModuleUnload(module);
  }
  return log.data();
}

}  // namespace

bool is_load_failure(CUresult status) {
  switch (status) {
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
    case CUDA_ERROR_JIT_COMPILATION_DISABLED: return true;
    default: return false;
  }
}

bool FailureWatch::is_news(CUresult status, const std::string& kernel, bool is_look_up) {
  const std::lock_guard lock(mutex_);
  return seen_.emplace(status, kernel, is_look_up).second;
}

// The advice depends on the GPU, and a program whose kernels all fail has no sample to name it.
void FailureWatch::note_current_device() {
  if (CUdevice device = 0; driver.cuCtxGetDevice(&device) == CUDA_SUCCESS)
    journal_.add_device(describe_device(device));
}

void FailureWatch::launch_refused(const char* call_name, CUresult status, const KernelCall& call) {
  const std::string kernel = symbol_of(call.handle);
  if (!is_news(status, kernel)) return;
  journal_.add_failure({call_name, error_name(status), kernel, shape_against_limits(call)}, host_stack());
}

void FailureWatch::load_failed(const char* call_name, CUresult status, const void* image,
                               const std::string& kernel, bool is_look_up) {
  if (!is_news(status, kernel, is_look_up)) return;
  note_current_device();
  journal_.add_failure({call_name, error_name(status), kernel, jit_log(image)}, host_stack(), is_look_up);
}

void FailureWatch::device_faulted(const char* call_name, CUresult status, const std::string& kernel) {
  // Every later call in the context repeats the error.
  if (is_news(status, "")) journal_.add_failure({call_name, error_name(status), kernel}, {});
}

}  // namespace coalesce
