#include <cupti_driver_cbid.h>
#include <sanitizer.h>

#include "collect/addresses/address_sampler.hpp"
#include "collect/addresses/sanitizer_error.hpp"
#include "collect/tracking/collector.hpp"
#include "collect/tracking/driver.hpp"
#include "collect/tracking/trace.hpp"

namespace coalesce {
namespace {

using AddressCollector = Collector<AddressSampler>;

static_assert(int{SANITIZER_CBID_DRIVER_API_cuLaunchKernel} == int{CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel} &&
                  int{SANITIZER_CBID_DRIVER_API_cuGraphExecNodeSetParams} ==
                      int{CUPTI_DRIVER_TRACE_CBID_cuGraphExecNodeSetParams},
              "the tracker knows driver calls by CUPTI's numbers");

// Callbacks arrive here that were never enabled.
void on_resource(AddressCollector& collector, Sanitizer_CallbackId id, const void* event) {
  if (id == SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
    collector.tracker.on_context_ending(static_cast<const Sanitizer_ResourceContextData*>(event)->context);
  }
  const auto* module = static_cast<const Sanitizer_ResourceModuleData*>(event);
  if (id == SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING)
    collector.sampler.module_unloading(module->module);
  if (id == SANITIZER_CBID_RESOURCE_MODULE_LOADED && module->pCubin != nullptr) {
    collector.tracker.on_module_loaded({module->pCubin, module->cubinSize});
    collector.sampler.module_loaded(module->module, {module->pCubin, module->cubinSize});
  }
}

void SANITIZERAPI on_event(void* user, Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id,
                           const void* event) {
  auto& collector = *static_cast<AddressCollector*>(user);
  if (domain == SANITIZER_CB_DOMAIN_DRIVER_API) {
    const auto& call = *static_cast<const Sanitizer_CallbackData*>(event);
    const void* result = call.callbackSite == SANITIZER_API_EXIT ? call.functionReturnValue : nullptr;
    collector.tracker.on_call(
        {id, call.functionName, call.functionParams, static_cast<const CUresult*>(result)});
  } else if (domain == SANITIZER_CB_DOMAIN_LAUNCH && id == SANITIZER_CBID_LAUNCH_BEGIN) {
    collector.sampler.launch_begins(*static_cast<const Sanitizer_LaunchData*>(event));
  } else if (domain == SANITIZER_CB_DOMAIN_RESOURCE) {
    collector.tracker.guarded([&] { on_resource(collector, id, event); });
  }
}

void subscribe(AddressCollector& collector) {
  Trace trace;
  Sanitizer_SubscriberHandle subscriber = nullptr;
  COALESCE_CHECK(sanitizerSubscribe, &subscriber, on_event, &collector);
  for (const std::uint32_t id : calls_to_watch()) {
    sanitizerEnableCallback(1, subscriber, SANITIZER_CB_DOMAIN_DRIVER_API, id);
  }
  COALESCE_CHECK(sanitizerEnableCallback, 1, subscriber, SANITIZER_CB_DOMAIN_LAUNCH,
                 SANITIZER_CBID_LAUNCH_BEGIN);
  for (const auto id :
       {SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, SANITIZER_CBID_RESOURCE_MODULE_LOADED,
        SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING}) {
    COALESCE_CHECK(sanitizerEnableCallback, 1, subscriber, SANITIZER_CB_DOMAIN_RESOURCE, id);
  }
  trace.step("subscribe");
}

}  // namespace
}  // namespace coalesce

extern "C" int InitializeInjection() { return coalesce::start_collector(coalesce::subscribe); }
