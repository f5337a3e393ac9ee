#pragma once

#include <cuda.h>

#include <mutex>
#include <set>
#include <string>

#include "collect/driver/kernel_call.hpp"
#include "recording/journal.hpp"

namespace coalesce {

// Records failed launches, module loads and kernels, each once, whether or not the program looks.
class FailureWatch {
 public:
  explicit FailureWatch(JournalWriter& journal) : journal_(journal) {}

  void launch_refused(const char* call_name, CUresult status, const KernelCall& call);

  // `image` is what the program tried to load, if it is still at hand.
  void load_failed(const char* call_name, CUresult status, const void* image, const std::string& kernel,
                   bool is_look_up);

  // `kernel` is empty unless no other can be at fault.
  void device_faulted(const char* call_name, CUresult status, const std::string& kernel);

 private:
  bool is_news(CUresult status, const std::string& kernel, bool is_look_up = false);
  void note_current_device();

  JournalWriter& journal_;
  std::mutex mutex_;
  std::set<std::tuple<CUresult, std::string, bool>> seen_;
};

// The driver has no usable code for this GPU.
bool is_load_failure(CUresult status);

}  // namespace coalesce
