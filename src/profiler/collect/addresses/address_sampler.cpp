#include "collect/addresses/address_sampler.hpp"

#include <cstddef>
#include <limits>

#include "binary/cubin.hpp"
#include "collect/addresses/table_io.hpp"
#include "collect/driver/driver.hpp"
#include "collect/driver/trace.hpp"

namespace coalesce {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();
constexpr std::uint64_t least_counted_bytes = 4U << 20U;

// By number, since older headers lack them.
constexpr int bulk_load_point = 30;
constexpr int bulk_store_point = 35;

bool needs_watching(const SampledLaunch& sample) {
  return (sample.code.may_wait && !sample.is_from_cub) || sample.host.pinned;
}

// Starting and stopping the counters takes milliseconds, and tells nothing about so little work.
bool is_worth_counting(const AccessProfile& profile) {
  constexpr double least_patched_seconds = 500e-6;
  return profile.patched_seconds >= least_patched_seconds ||
         profile.footprint->read_bytes + profile.footprint->written_bytes >= least_counted_bytes;
}

// A repeat finds in L2 what the sample left there. Where that could be much of its data, only one of the
// program's own launches shows what usually comes from DRAM.
bool depends_on_what_l2_holds(const AccessProfile& profile, CUdevice device) {
  const auto& counts = profile.native.value().counts;
  const std::uint64_t bytes = profile.footprint->read_bytes + profile.footprint->written_bytes;
  return counts && counts->dram_bytes && bytes >= least_counted_bytes &&
         bytes < device_attribute(device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
}

// Putting memory back leaves L2 full of our writes, which reach DRAM during the launch that follows.
double most_written_by(const AccessProfile& profile) {
  if (profile.launch.resources.value().local_bytes > 0 || !profile.why_incomplete.empty()) return unbounded;
  std::uint64_t sectors = 0;
  for (const Instruction& instruction : profile.global()) {
    if (instruction.kind != AccessKind::load) sectors += instruction.traffic.value().sectors;
  }
  return static_cast<double>(sector_bytes * sectors);
}

}  // namespace

AddressSampler::AddressSampler(Collection& collection, const void* patch_image)
    : shared_(collection), patch_image_(patch_image), meter_(collection), table_(new table::Table) {}

void AddressSampler::module_loaded(CUmodule module, std::string_view image) {
  const Cubin cubin(image);
  Module entry{.saves = saves_around_virtual_calls(cubin), .callees = callees_in(cubin)};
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
  if (context == owner_ && snapshot_) snapshot_->abandon();
}

void AddressSampler::prepare(const SampledLaunch& sample) {
  Context context;
  if (const std::lock_guard lock(mutex_); contexts_.contains(sample.context))
    context = contexts_[sample.context];
  if (context.table == 0) {
    try {
      COALESCE_CHECK_SANITIZER(sanitizerAddPatches, patch_image_, sample.context);
    } catch (const std::runtime_error& error) {
      throw EngineUnavailable(std::string("the address engine does not support this GPU: ") + error.what());
    }
    COALESCE_CHECK(cuMemAlloc, &context.table, sizeof(table::Table) + Snapshot::kept_bytes);
    COALESCE_CHECK(cuStreamCreate, &context.stream, CU_STREAM_NON_BLOCKING);
  }
  if (needs_watching(sample) && context.pinned_counts == nullptr)
    COALESCE_CHECK(cuMemHostAlloc, reinterpret_cast<void**>(&context.pinned_counts), sizeof(table::Counts),
                   0);
  const std::lock_guard lock(mutex_);
  context_ = contexts_[sample.context] = context;
  owner_ = sample.context;
}

void AddressSampler::begin(const SampledLaunch& sample) {
  if (sample.is_follow_up) {
    meter_.begin(sample, expectations_[sample.launch.group.value()].is_worth_counting);
    return;
  }
  Trace trace;
  snapshot_.reset();
  // A second launch would find managed pages moved already, and so would not show what the first took.
  if (!sample.code.has_unseen_effects && !sample.launch.may_page_fault)
    snapshot_.emplace(sample.launch, shared_.activity.memory, context_.table + sizeof(table::Table),
                      context_.stream);
  try {
    table_->plan = plan_table(sample.launch, snapshot_ ? snapshot_->ranges() : std::vector<table::Range>());
    COALESCE_CHECK(cuMemsetD8Async, context_.table + offsetof(table::Table, counts), 0, sizeof(table::Counts),
                   context_.stream);
    COALESCE_CHECK(cuMemcpyAsync, context_.table, reinterpret_cast<CUdeviceptr>(&table_->plan),
                   sizeof(table::Plan), context_.stream);
    COALESCE_CHECK(cuStreamSynchronize, context_.stream);
    trace.step("  save memory and clear the table");
    patch(sample);
    trace.step("  patch");
  } catch (...) {
    snapshot_.reset();
    throw;
  }
  table_handed_over_ = SANITIZER_ERROR_UNKNOWN;
  give_launches(context_.table);
  launched_at_ = monotonic_seconds();
}

// Shared and local accesses can outnumber global ones a hundredfold, and each is as slow to patch. So they
// are left alone in a library's kernels, which its user cannot change.
void AddressSampler::patch(const SampledLaunch& sample) {
  const LaunchResources& resources = sample.launch.resources.value();
  const bool may_patch_all =
      !shared_.settings.global_only && !sample.is_from_library && !sample.code.debug_build;
  const bool has_shared = resources.static_shared_bytes + resources.dynamic_shared_bytes > 0;
  const bool has_local = resources.local_bytes > 0;
  observed_ = {{true, may_patch_all || !has_shared, may_patch_all || !has_local}};

  COALESCE_CHECK(cuFuncGetModule, &patched_, sample.function);
  uncounted_saves_ = may_patch_all ? register_saves_of(sample) : std::vector<Instruction>();
  const auto add = [&](int point, const char* callback) {
    return sanitizer.sanitizerPatchInstructions(static_cast<Sanitizer_InstructionId>(point), patched_,
                                                callback);
  };
  const auto require = [&](int point, const char* callback) {
    check(add(point, callback), "sanitizerPatchInstructions");
  };
  const bool patches_shared = may_patch_all && has_shared;
  require(SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS, "coalesce_global");
  require(SANITIZER_INSTRUCTION_MEMCPY_ASYNC,
          patches_shared ? "coalesce_async_copy_and_store" : "coalesce_async_copy");
  add(bulk_load_point, "coalesce_bulk_load");
  add(bulk_store_point, "coalesce_bulk_store");
  if (patches_shared) {
    require(SANITIZER_INSTRUCTION_SHARED_MEMORY_ACCESS, "coalesce_shared");
    require(SANITIZER_INSTRUCTION_MATRIX_MEMORY_ACCESS, "coalesce_matrix");
  }
  if (may_patch_all && has_local && uncounted_saves_.empty())
    require(SANITIZER_INSTRUCTION_LOCAL_MEMORY_ACCESS, "coalesce_local");
  COALESCE_CHECK_SANITIZER(sanitizerPatchModule, patched_);
}

void AddressSampler::launch_begins(const Sanitizer_LaunchData& launch) {
  const CUdeviceptr table = table_for_launch_;
  if (table == 0) return;
  const SanitizerResult status = sanitizer.sanitizerSetLaunchCallbackData(
      launch.hLaunch, launch.function, launch.hStream, reinterpret_cast<const void*>(table));
  if (table != table::no_table) table_handed_over_ = status;
  // With nothing at all, the patch could be given a stray pointer.
  if (status != SANITIZER_SUCCESS)
    sanitizer.sanitizerSetCallbackData(launch.function, reinterpret_cast<const void*>(table::no_table));
}

// The callback costs every launch some time, so it is on only while a module is patched.
void AddressSampler::give_launches(CUdeviceptr table) {
  table_for_launch_ = table;
  sanitizer.sanitizerEnableCallback(table != 0 ? 1 : 0, subscriber_, SANITIZER_CB_DOMAIN_LAUNCH,
                                    SANITIZER_CBID_LAUNCH_BEGIN);
}

CUresult AddressSampler::hold(const SampledLaunch& sample) {
  if (sample.is_follow_up) {
    // It ended unaided when it was patched, and far more slowly.
    const double patience =
        needs_watching(sample) ? expectations_[*sample.launch.group].patched_seconds : unbounded;
    return meter_.hold(sample, patience, unbounded);
  }
  Trace trace;
  table_for_launch_ = table::no_table;
  const CUresult status = needs_watching(sample) ? watch(sample) : wait_until_idle(sample.context, unbounded);
  patched_seconds_ = monotonic_seconds() - launched_at_;
  trace.step(status == CUDA_ERROR_NOT_READY ? "  let the patched launch go"
                                            : "  wait for the patched launch");
  return status;
}

// The table is copied out beside the kernel. That copy is never waited for, as it may be queued behind it.
CUresult AddressSampler::watch(const SampledLaunch& sample) {
  ActivityReader reader(is_device_memory);
  WaitDetector detector;
  bool is_copying = false;
  const double started = monotonic_seconds();
  for (double elapsed = 0;;) {
    const double look_at = elapsed + WaitDetector::seconds_to_next_look(elapsed);
    CUresult status = CUDA_ERROR_NOT_READY;
    while ((status = driver.cuStreamQuery(sample.call.stream)) == CUDA_ERROR_NOT_READY && elapsed < look_at)
      elapsed = monotonic_seconds() - started;
    if (status != CUDA_ERROR_NOT_READY) return status;
    const bool is_copied = driver.cuStreamQuery(context_.stream) == CUDA_SUCCESS;
    const KernelActivity activity =
        is_copying && is_copied ? reader.since_last(*context_.pinned_counts) : KernelActivity{};
    if (detector.is_waiting(activity, shared_.activity.streams_overlap || sample.host.pinned, elapsed))
      return status;
    if (!is_copied) continue;
    is_copying = driver.cuMemcpyAsync(reinterpret_cast<CUdeviceptr>(context_.pinned_counts),
                                      context_.table + offsetof(table::Table, counts), sizeof(table::Counts),
                                      context_.stream) == CUDA_SUCCESS;
  }
}

SampleResult AddressSampler::end(const SampledLaunch& sample, Ending ending, CUresult& launch_status) {
  if (sample.is_follow_up) return ending == Ending::while_held ? end_follow_up(sample) : SampleResult{};
  Trace trace;
  // Whatever happens below, the copy must not keep the program's memory. It is freed last, because the driver
  // then clears it in the background, which would count as the native launch's traffic.
  const std::unique_ptr<AddressSampler, void (*)(AddressSampler*)> frees_snapshot(
      this, [](AddressSampler* self) { self->snapshot_.reset(); });
  std::uint64_t function_start = 0;
  std::uint64_t function_size = 0;
  const SanitizerResult located = sanitizer.sanitizerGetFunctionPcAndSize(patched_, sample.symbol.c_str(),
                                                                          &function_start, &function_size);
  const SanitizerResult unpatched = sanitizer.sanitizerUnpatchModule(patched_);
  give_launches(0);
  trace.step("  unpatch");
  if (ending == Ending::failed) return {};
  check(table_handed_over_, "sanitizerSetLaunchCallbackData");
  check(unpatched, "sanitizerUnpatchModule");
  check(located, "sanitizerGetFunctionPcAndSize");
  AccessProfile profile = read_profile(sample, function_start);
  add_callees(profile, sample.symbol);
  trace.step("  read the table");
  if (ending == Ending::while_held) {
    profile.patched_seconds = patched_seconds_;
    expectations_[sample.launch.group.value()] = {patched_seconds_, is_worth_counting(profile)};
    profile.native = repeat(sample, profile, launch_status);
  }
  shared_.journal.add_profile(sample.kernel, profile, cubin_file());
  if (!profile.native)
    return {.follow_up = ending == Ending::while_held ? FollowUp::next_launch : FollowUp::none};
  expectations_[*sample.launch.group].repeat_seconds = profile.native->seconds;
  return {profile.native->seconds,
          depends_on_what_l2_holds(profile, sample.device) ? FollowUp::once_settled : FollowUp::none};
}

SampleResult AddressSampler::end_follow_up(const SampledLaunch& sample) {
  std::optional<NativeLaunch> native = meter_.result();
  if (!native) return {};
  const auto repeat_seconds = expectations_[sample.launch.group.value()].repeat_seconds;
  native->is_settled = repeat_seconds.has_value();
  // A launch that takes much longer or shorter has other work than the addresses show.
  constexpr double most_change = 1.25;
  if (!repeat_seconds || (native->counts && native->seconds < most_change * *repeat_seconds &&
                          *repeat_seconds < most_change * native->seconds))
    shared_.journal.add_native(sample.kernel, *sample.launch.group, *native);
  return {native->seconds};
}

AccessProfile AddressSampler::read_profile(const SampledLaunch& sample, std::uint64_t function_start) {
  const auto copy = [&](std::size_t offset, std::size_t size) {
    COALESCE_CHECK(cuMemcpyAsync, reinterpret_cast<CUdeviceptr>(table_.get()) + offset,
                   context_.table + offset, size, context_.stream);
    COALESCE_CHECK(cuStreamSynchronize, context_.stream);
  };
  copy(offsetof(table::Table, counts), sizeof(table::Counts));
  const table::Status& status = table_->counts.status;
  if (status.requests_used > 0)
    copy(offsetof(table::Table, requests),
         std::min(status.requests_used, table::request_count) * sizeof(table::Request));

  AccessProfile profile{.engine = Engine::addresses,
                        .launch = sample.launch,
                        .counted_warps = sample.call.grid.volume() * sample.launch.warps_per_block(),
                        .instructions = read_table(*table_, function_start),
                        .observed = observed_,
                        .footprint = footprint_of(table_->counts),
                        .launched_children = status.saw_children != 0};
  if (!uncounted_saves_.empty()) profile.instructions[MemorySpace::local] = uncounted_saves_;
  for (Instruction& instruction : profile.global()) {
    CUdeviceptr base = 0;
    std::size_t bytes = 0;
    if (!instruction.requests.empty() &&
        driver.cuMemGetAddressRange(&base, &bytes, first_address(instruction.requests.front())) ==
            CUDA_SUCCESS) {
      instruction.allocation = {base, bytes};
    }
  }
  if (status.overflowed != 0) profile.why_incomplete = "it has more memory instructions than the table holds";
  return profile;
}

// Safe by construction: the patch saw every write, and all fell in private memory that was saved.
std::optional<NativeLaunch> AddressSampler::repeat(const SampledLaunch& sample, const AccessProfile& profile,
                                                   CUresult& launch_status) {
  const table::Status& status = table_->counts.status;
  if (!snapshot_ || (status.written & table::wrote_elsewhere) != 0 || status.saw_children != 0)
    return std::nullopt;
  Trace trace;
  // From here on the launch is undone, so if it cannot be made again the program must hear that it failed.
  launch_status = snapshot_->restore(status.written);
  if (launch_status != CUDA_SUCCESS) launch_status = snapshot_->restore(status.written);
  trace.step("  put memory back");
  if (launch_status != CUDA_SUCCESS) return std::nullopt;
  meter_.begin(sample, expectations_[*sample.launch.group].is_worth_counting);
  launch_status = launch(sample.call);
  meter_.hold(sample, needs_watching(sample) ? patched_seconds_ : unbounded, most_written_by(profile));
  if (launch_status != CUDA_SUCCESS) {
    snapshot_.reset();
    launch_status = launch(sample.call);
    return std::nullopt;
  }
  std::optional<NativeLaunch> native = meter_.result();
  if (native) native->is_repeat = true;
  return native;
}

std::vector<Instruction> AddressSampler::register_saves_of(const SampledLaunch& sample) {
  const std::lock_guard lock(mutex_);
  const RegisterSaves& saves = modules_[patched_].saves;
  return saves.contains(sample.symbol) ? saves.at(sample.symbol) : std::vector<Instruction>();
}

void AddressSampler::add_callees(AccessProfile& profile, const std::string& symbol) {
  std::vector<Callee> callees;
  if (const std::lock_guard lock(mutex_); modules_.contains(patched_)) callees = modules_[patched_].callees;
  place_callees(profile, symbol, callees, [&](const std::string& function) {
    LoadedFunction loaded;
    const SanitizerResult status =
        sanitizer.sanitizerGetFunctionPcAndSize(patched_, function.c_str(), &loaded.address, &loaded.bytes);
    return status == SANITIZER_SUCCESS ? std::optional(loaded) : std::nullopt;
  });
}

std::string AddressSampler::cubin_file() {
  const std::lock_guard lock(mutex_);
  Module& module = modules_[patched_];
  if (!module.image.empty()) {
    module.file = shared_.journal.add_cubin(module.image);
    std::string().swap(module.image);
  }
  return module.file;
}

}  // namespace coalesce
