#include "collect/tracking/green_contexts.hpp"

#include <cupti.h>

#include "collect/driver/driver.hpp"

namespace coalesce {

void GreenContexts::created(const DriverCall& call) {
  const auto& given = as<cuGreenCtxCreate_params>(call);
  Handles handles;
  COALESCE_CHECK(cuCtxFromGreenCtx, &handles.own, *given.phCtx);
  // The green context holds the primary one, so this neither makes nor ends it.
  COALESCE_CHECK(cuDevicePrimaryCtxRetain, &handles.primary, given.dev);
  driver.cuDevicePrimaryCtxRelease(given.dev);
  const std::lock_guard lock(mutex_);
  contexts_[*given.phCtx] = handles;
  has_any_ = true;
}

void GreenContexts::ended(const DriverCall& call) {
  const std::lock_guard lock(mutex_);
  contexts_.erase(as<cuGreenCtxDestroy_params>(call).hCtx);
}

CUcontext GreenContexts::whole(CUcontext context) {
  if (!has_any_) return context;
  const std::lock_guard lock(mutex_);
  for (const auto& [green, handles] : contexts_) {
    if (handles.own == context) return handles.primary;
  }
  return context;
}

}  // namespace coalesce
