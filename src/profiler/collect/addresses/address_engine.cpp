#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>

#include <cstdlib>

#include "collect/addresses/address_sampler.hpp"
#include "collect/tracking/engines.hpp"
#include "collect/tracking/tracker.hpp"

namespace coalesce {
namespace {

static_assert(int{SANITIZER_CBID_DRIVER_API_cuLaunchKernel} == int{CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel} &&
                  int{SANITIZER_CBID_DRIVER_API_cuGraphExecNodeSetParams} ==
                      int{CUPTI_DRIVER_TRACE_CBID_cuGraphExecNodeSetParams} &&
                  int{SANITIZER_CBID_RUNTIME_API_cudaGetKernel} ==
                      int{CUPTI_RUNTIME_TRACE_CBID_cudaGetKernel_v12000},
              "the tracker knows calls by CUPTI's numbers");

struct AddressEngine {
  Collection& collection;
  AddressSampler sampler;
  Tracker tracker{collection, sampler};
};

// Callbacks arrive here that were never enabled.
void on_resource(AddressEngine& engine, Sanitizer_CallbackId id, const void* event) {
  if (id == SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
    engine.tracker.on_context_ending(static_cast<const Sanitizer_ResourceContextData*>(event)->context);
  const auto* module = static_cast<const Sanitizer_ResourceModuleData*>(event);
  if (id == SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING) engine.sampler.module_unloading(module->module);
  if (id == SANITIZER_CBID_RESOURCE_MODULE_LOADED && module->pCubin != nullptr) {
    engine.tracker.on_module_loaded({module->pCubin, module->cubinSize}, module->module);
    engine.sampler.module_loaded(module->module, {module->pCubin, module->cubinSize});
  }
}

void SANITIZERAPI on_sanitizer_event(void* user, Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id,
                                     const void* event) {
  auto& engine = *static_cast<AddressEngine*>(user);
  const auto* call = static_cast<const Sanitizer_CallbackData*>(event);
  if (domain == SANITIZER_CB_DOMAIN_DRIVER_API) {
    const void* result = call->callbackSite == SANITIZER_API_EXIT ? call->functionReturnValue : nullptr;
    engine.tracker.on_call({id, call->functionName, call->functionParams,
                            static_cast<CUresult*>(const_cast<void*>(result)), call->context});
  } else if (domain == SANITIZER_CB_DOMAIN_RUNTIME_API) {
    Tracker::on_runtime_look_up(call->callbackSite == SANITIZER_API_ENTER);
  } else if (domain == SANITIZER_CB_DOMAIN_RESOURCE) {
    engine.collection.guarded([&] { on_resource(engine, id, event); });
  }
}

}  // namespace

void start_address_engine(Collection& collection, const ScoutImages& images) {
  auto* engine = new AddressEngine{collection, {collection, images}};
  Sanitizer_SubscriberHandle subscriber = nullptr;
  COALESCE_CHECK_SANITIZER(sanitizerSubscribe, &subscriber, on_sanitizer_event, engine);
  // An older library refuses the calls that it does not know.
  for (const std::uint32_t id : calls_to_watch())
    sanitizer.sanitizerEnableCallback(1, subscriber, SANITIZER_CB_DOMAIN_DRIVER_API, id);
  for (const std::uint32_t id : runtime_look_ups())
    sanitizer.sanitizerEnableCallback(1, subscriber, SANITIZER_CB_DOMAIN_RUNTIME_API, id);
  for (const auto id :
       {SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, SANITIZER_CBID_RESOURCE_MODULE_LOADED,
        SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING}) {
    COALESCE_CHECK_SANITIZER(sanitizerEnableCallback, 1, subscriber, SANITIZER_CB_DOMAIN_RESOURCE, id);
  }
}

}  // namespace coalesce
