#include "collect/addresses/address_sampler.hpp"

#include <array>
#include <cstddef>

#include "binary/cubin.hpp"
#include "collect/addresses/sanitizer_error.hpp"
#include "collect/addresses/table_io.hpp"
#include "collect/tracking/driver.hpp"
#include "collect/tracking/trace.hpp"

extern "C" const char coalesce_patch_image[];

asm(".pushsection .rodata\n"
    ".balign 64\n"
    ".hidden coalesce_patch_image\n"
    "coalesce_patch_image: .incbin \"" COALESCE_PATCH_FILE
    "\"\n"
    ".popsection");

namespace coalesce {
namespace {

struct PatchPoint {
  int id;  // by number, since older headers lack the bulk copies
  const char* callback;
  bool required;
};

constexpr std::array patch_points{
    PatchPoint{SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS, "coalesce_access", true},
    PatchPoint{SANITIZER_INSTRUCTION_MEMCPY_ASYNC, "coalesce_async_copy", true},
    PatchPoint{30, "coalesce_bulk_load", false},
    PatchPoint{35, "coalesce_bulk_store", false},
};

}  // namespace

AddressSampler::AddressSampler(const SessionSettings& settings, JournalWriter& journal,
                               StreamActivity& /*activity*/)
    : settings_(settings), journal_(journal), table_(new table::Table) {}

void AddressSampler::module_loaded(CUmodule module, std::string_view image) {
  const Cubin cubin(image);
  Module entry;
  if (!cubin.section(".debug_line").empty()) entry.image = image;
  const std::lock_guard lock(mutex_);
  modules_[module] = std::move(entry);
}

void AddressSampler::module_unloading(CUmodule module) {
  const std::lock_guard lock(mutex_);
  modules_.erase(module);
}

void AddressSampler::context_ending(CUcontext context) {
  const std::lock_guard lock(mutex_);
  contexts_.erase(context);
}

AddressSampler::Context AddressSampler::context_of(const SampledLaunch& sample) {
  const std::lock_guard lock(mutex_);
  const auto found = contexts_.find(sample.context);
  return found == contexts_.end() ? Context{} : found->second;
}

void AddressSampler::prepare(const SampledLaunch& sample) {
  if (context_of(sample).table != 0) return;
  try {
    COALESCE_CHECK(sanitizerAddPatches, coalesce_patch_image, sample.context);
  } catch (const std::runtime_error& error) {
    throw EngineUnavailable(std::string("the address engine does not support this GPU: ") + error.what());
  }
  Context context;
  COALESCE_CHECK(cuMemAlloc, &context.table, sizeof(table::Table));
  COALESCE_CHECK(cuStreamCreate, &context.stream, CU_STREAM_NON_BLOCKING);
  const std::lock_guard lock(mutex_);
  contexts_[sample.context] = context;
}

void AddressSampler::begin(const SampledLaunch& sample) {
  Trace trace;
  const Context context = context_of(sample);
  table_->header = plan_table(sample.launch, settings_.all_blocks);
  COALESCE_CHECK(cuMemsetD8Async, context.table, 0, offsetof(table::Table, requests), context.stream);
  COALESCE_CHECK(cuMemcpyHtoDAsync, context.table, &table_->header, sizeof table_->header, context.stream);
  COALESCE_CHECK(cuStreamSynchronize, context.stream);
  trace.step("  clear the table");

  COALESCE_CHECK(cuFuncGetModule, &patched_, sample.function);
  for (const PatchPoint& point : patch_points) {
    const SanitizerResult status =
        sanitizerPatchInstructions(static_cast<Sanitizer_InstructionId>(point.id), patched_, point.callback);
    if (point.required) check(status, "sanitizerPatchInstructions");
  }
  COALESCE_CHECK(sanitizerPatchModule, patched_);
  table_handed_over_ = SANITIZER_ERROR_UNKNOWN;
  table_for_launch_ = context.table;
  trace.step("  patch");
}

void AddressSampler::launch_begins(const Sanitizer_LaunchData& launch) {
  if (table_for_launch_ == 0) return;
  table_handed_over_ =
      sanitizerSetLaunchCallbackData(launch.hLaunch, launch.function, launch.hStream,
                                     reinterpret_cast<const void*>(table_for_launch_.load()));
}

bool AddressSampler::end(const SampledLaunch& sample, bool completed) {
  Trace trace;
  table_for_launch_ = 0;
  std::uint64_t function_start = 0;
  std::uint64_t function_size = 0;
  const SanitizerResult located =
      sanitizerGetFunctionPcAndSize(patched_, sample.symbol.c_str(), &function_start, &function_size);
  const SanitizerResult unpatched = sanitizerUnpatchModule(patched_);
  trace.step("  unpatch");
  if (!completed) return false;
  check(table_handed_over_, "sanitizerSetLaunchCallbackData");
  check(unpatched, "sanitizerUnpatchModule");
  check(located, "sanitizerGetFunctionPcAndSize");
  copy_back(context_of(sample));
  trace.step("  copy back");
  save(sample, function_start);
  return false;
}

void AddressSampler::copy_back(const Context& context) {
  const auto copy = [&](std::size_t offset, std::size_t size) {
    COALESCE_CHECK(cuMemcpyDtoHAsync, reinterpret_cast<char*>(table_.get()) + offset, context.table + offset,
                   size, context.stream);
    COALESCE_CHECK(cuStreamSynchronize, context.stream);
  };
  copy(0, offsetof(table::Table, requests));
  const std::size_t requests = std::min(table_->header.requests_used, table::request_count);
  if (requests > 0) copy(offsetof(table::Table, requests), requests * sizeof(table::Request));
}

void AddressSampler::save(const SampledLaunch& sample, std::uint64_t function_start) {
  AccessProfile profile{.engine = Engine::addresses,
                        .launch = sample.launch,
                        .counted_warps = counted_warps(sample.launch, table_->header),
                        .instructions = {{read_table(*table_, function_start)}}};
  for (Instruction& instruction : profile.global()) {
    CUdeviceptr base = 0;
    std::size_t bytes = 0;
    if (!instruction.requests.empty() &&
        cuMemGetAddressRange(&base, &bytes, first_address(instruction.requests.front())) == CUDA_SUCCESS) {
      instruction.allocation = {base, bytes};
    }
  }
  if (table_->header.overflowed != 0)
    profile.why_incomplete = "it has more memory instructions than the table holds";
  const std::lock_guard lock(mutex_);
  Module& module = modules_[patched_];
  if (!module.image.empty()) {
    module.file = journal_.add_cubin(module.image);
    std::string().swap(module.image);
  }

  journal_.add_profile(sample.kernel, profile, module.file);
}

}  // namespace coalesce
