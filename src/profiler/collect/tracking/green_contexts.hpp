#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "collect/driver/driver_calls.hpp"

namespace coalesce {

// A green context has some of the primary context's SMs, and shares its memory and its modules. An event in
// it covers only its own work, so a sample is made in the primary one. Safe across threads.
class GreenContexts {
 public:
  void created(const DriverCall& call);
  void ended(const DriverCall& call);

  // The primary context for a green one, and any other itself.
  CUcontext whole(CUcontext context);

 private:
  struct Handles {
    CUcontext own = nullptr;
    CUcontext primary = nullptr;
  };

  std::mutex mutex_;
  std::map<CUgreenCtx, Handles> contexts_;
  std::atomic<bool> has_any_ = false;
};

}  // namespace coalesce
