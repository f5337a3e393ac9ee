#include <cupti.h>

#include "collect/counters/counter_sampler.hpp"
#include "collect/counters/cupti_error.hpp"
#include "collect/tracking/collector.hpp"
#include "collect/tracking/driver.hpp"
#include "collect/tracking/trace.hpp"

namespace coalesce {
namespace {

void CUPTIAPI on_event(void* user, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* event) {
  Tracker& tracker = *static_cast<Tracker*>(user);
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
    const auto& call = *static_cast<const CUpti_CallbackData*>(event);
    const void* result = call.callbackSite == CUPTI_API_EXIT ? call.functionReturnValue : nullptr;
    tracker.on_call({id, call.functionName, call.functionParams, static_cast<const CUresult*>(result)});
    return;
  }
  if (domain != CUPTI_CB_DOMAIN_RESOURCE) return;
  const auto& resource = *static_cast<const CUpti_ResourceData*>(event);
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) tracker.on_context_ending(resource.context);
  if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    const auto& module = *static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
    if (module.pCubin != nullptr) tracker.on_module_loaded({module.pCubin, module.cubinSize});
  }
}

void subscribe(Collector<CounterSampler>& collector) {
  Trace trace;
  CUpti_SubscriberHandle subscriber = nullptr;
  const CUptiResult status = cuptiSubscribe(&subscriber, on_event, &collector.tracker);
  if (status == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    throw std::runtime_error("another profiler or sanitizer is attached to the program; run without it");
  }
  check(status, "cuptiSubscribe");
  // An older CUPTI that the program brought along refuses the ids that it does not know.
  for (const std::uint32_t id : calls_to_watch())
    cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
  for (const auto id : {CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, CUPTI_CBID_RESOURCE_MODULE_LOADED}) {
    COALESCE_CHECK(cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id);
  }
  collector.sampler.warm_up();
  trace.step("subscribe");
}

}  // namespace
}  // namespace coalesce

extern "C" int InitializeInjection() { return coalesce::start_collector(coalesce::subscribe); }
