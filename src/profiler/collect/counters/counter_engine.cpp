#include "collect/counters/counter_sampler.hpp"
#include "collect/tracking/engines.hpp"
#include "collect/tracking/tracker.hpp"

namespace coalesce {
namespace {

void CUPTIAPI on_cupti_event(void* user, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                             const void* event) {
  Tracker& tracker = *static_cast<Tracker*>(user);
  const auto* call = static_cast<const CUpti_CallbackData*>(event);
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
    void* result = call->callbackSite == CUPTI_API_EXIT ? call->functionReturnValue : nullptr;
    tracker.on_call(
        {id, call->functionName, call->functionParams, static_cast<CUresult*>(result), call->context});
  }
  if (domain == CUPTI_CB_DOMAIN_RUNTIME_API)
    Tracker::on_runtime_look_up(call->callbackSite == CUPTI_API_ENTER);
  if (domain != CUPTI_CB_DOMAIN_RESOURCE) return;
  const auto& resource = *static_cast<const CUpti_ResourceData*>(event);
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) tracker.on_context_ending(resource.context);
  if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    const auto& module = *static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
    if (module.pCubin != nullptr) tracker.on_module_loaded({module.pCubin, module.cubinSize});
  }
}

}  // namespace

void start_counter_engine(Collection& collection) {
  auto* sampler = new CounterSampler(collection.journal, collection.activity);
  CUpti_SubscriberHandle subscriber = nullptr;
  const CUptiResult status =
      cupti.cuptiSubscribe(&subscriber, on_cupti_event, new Tracker(collection, *sampler));
  if (status == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    throw std::runtime_error("another profiler or sanitizer is attached to the program; run without it");
  }
  check(status, "cuptiSubscribe");
  // An older CUPTI that the program brought along refuses the calls that it does not know.
  for (const std::uint32_t id : calls_to_watch())
    cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
  for (const std::uint32_t id : runtime_look_ups())
    cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API, id);
  for (const auto id : {CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, CUPTI_CBID_RESOURCE_MODULE_LOADED}) {
    COALESCE_CHECK_CUPTI(cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id);
  }
  sampler->warm_up();
}

}  // namespace coalesce
