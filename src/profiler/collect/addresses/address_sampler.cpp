#include "collect/addresses/address_sampler.hpp"

#include <limits>

#include "collect/addresses/managed_pages.hpp"
#include "collect/addresses/scout_profile.hpp"
#include "collect/driver/driver.hpp"
#include "collect/driver/trace.hpp"

namespace coalesce {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();
constexpr std::uint64_t least_counted_bytes = 4U << 20U;

// The program's thread is held while its kernel runs, which a kernel that waits for that thread would never
// end.
double patience_with(const SampledLaunch& sample, const ScoutFindings& found, double scale) {
  constexpr double least_seconds = 20e-3, most_seconds = 0.25;
  if (!sample.host.pinned && (!sample.code.may_wait || sample.is_from_cub)) return unbounded;
  return found.stops != 0 ? least_seconds : std::min(least_seconds + scale * found.seconds, most_seconds);
}

// A library's kernel waits only for its own blocks. On so little data it is short, and the largest log holds
// all of that.
bool may_run_whole(const SampledLaunch& sample) {
  std::map<std::uint64_t, std::uint64_t> allocations;
  for (const PointerArgument& pointer : sample.launch.pointers)
    allocations[pointer.allocation_base] = pointer.allocation_bytes;
  std::uint64_t bytes = 0;
  for (const auto& [base, size] : allocations) bytes += size;
  constexpr std::uint64_t most_bytes = ScoutRoom::most_borrowed_bytes * 2 / 5;
  return sample.is_from_library && !sample.launch.may_page_fault && bytes > 0 && bytes <= most_bytes;
}

// A block that waits for no other ends by itself, and one that feeds tensor cores makes few accesses that are
// counted.
bool may_run_whole_blocks(const SampledLaunch& sample, const KernelCode& code) {
  return code.has_warpgroups && code.polls.empty() && !code.calls_other_sections &&
         !sample.call.cooperative && !sample.launch.may_page_fault;
}

// A scout that cannot be stopped has no deadline, so the kernel's own time must show that it will end in
// time.
void require_it_to_be_short(const SampledLaunch& sample, const ScoutBrief& brief) {
  if (brief.all_blocks) return;
  if (sample.longest_seconds == 0)
    throw NotYetTimed("a sample of it cannot be stopped, so it is timed first");
  if (!will_finish_in_time(brief, sample.longest_seconds))
    throw std::runtime_error("a sample of it cannot be stopped, and would take too long");
}

bool is_global_write(const UnreachedAccess& access) {
  return access.space == MemorySpace::global && access.kind != AccessKind::load;
}

// Undoing a scout leaves L2 full of our writes, which reach DRAM during the launch that follows.
double most_written_by(const AccessProfile& profile, double scale) {
  if (profile.launch.resources.value().local_bytes > 0 || !profile.why_incomplete.empty() ||
      !profile.why_stopped.empty())
    return unbounded;
  std::uint64_t sectors = 0;
  for (const Instruction& instruction : profile.global()) {
    if (instruction.kind == AccessKind::load) continue;
    if (instruction.path == AccessPath::bulk_copy) return unbounded;
    sectors += instruction.traffic.value().sectors;
  }
  if (sectors == 0 && std::ranges::any_of(profile.unreached, is_global_write)) return unbounded;
  return scale * static_cast<double>(sector_bytes * sectors);
}

}  // namespace

AddressSampler::AddressSampler(Collection& collection, const ScoutImages& images)
    : shared_(collection), images_(images), meter_(collection), table_(new table::Table) {}

void AddressSampler::module_loaded(CUmodule module, std::string_view image) {
  if (shared_.settings.only_times || shared_.results) return;
  auto entry = std::make_shared<ProgramModule>(image);
  const std::lock_guard lock(mutex_);
  modules_[module] = std::move(entry);
}

void AddressSampler::module_unloading(CUmodule module) {
  const std::lock_guard lock(mutex_);
  modules_.erase(module);
}

void AddressSampler::context_ending(CUcontext context) {
  const std::lock_guard lock(mutex_);
  if (auto room = rooms_.extract(context)) room.mapped().abandon();
}

bool AddressSampler::is_in_the_way(CUcontext context, std::uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  return rooms_.contains(context) && rooms_[context].is_in_the_way_of(bytes);
}

bool AddressSampler::has_yet_to_settle(CUcontext context) {
  const std::lock_guard lock(mutex_);
  return !shared_.settings.only_times && !rooms_[context].has_tried_callbacks();
}

void AddressSampler::settle(CUcontext context) {
  std::unique_lock lock(mutex_);
  ScoutRoom& room = rooms_[context];
  lock.unlock();
  room.try_to_load_callbacks(context, images_.patch);
}

void AddressSampler::give_way(CUcontext context) {
  std::unique_lock lock(mutex_);
  ScoutRoom& room = rooms_[context];
  lock.unlock();
  room.give_way();
}

const char* AddressSampler::why_unsafe(const SampledLaunch& sample) {
  if (sample.is_follow_up) return nullptr;
  COALESCE_CHECK(cuFuncGetModule, &handle_, sample.function);
  if (const std::lock_guard lock(mutex_); modules_.contains(handle_)) {
    module_ = modules_[handle_];
  } else {
    return "its machine code was not seen, so it is not known to be harmless";
  }
  if (!module_->links) {
    module_->variables = changeable_variables(module_->cubin);
    module_->callees = callees_in(module_->cubin);
    module_->links = function_links(module_->cubin);
  }
  code_ = read_kernel_code(module_->cubin, *module_->links, sample.symbol);
  if (code_.has_unseen_writes && sample.code.may_poll && !sample.is_from_library)
    return "its blocks wait for each other, and may read what they wrote with tensor copies or to surfaces";
  if (!code_.can_be_stopped() && !may_run_whole(sample) && !may_run_whole_blocks(sample, code_)) {
    return code_.has_warpgroups
               ? "its warpgroups cannot be stopped, and a sample of it might have to be"
               : "it has a barrier for some of a block's threads, so a sample of it could not be stopped";
  }
  return code_.obstacle.empty() ? nullptr : code_.obstacle.c_str();
}

void AddressSampler::prepare(const SampledLaunch& sample) {
  if (const std::lock_guard lock(mutex_); true) room_ = &rooms_[sample.context];
  if (!sample.is_follow_up) room_->open(sample.context, images_.patch, images_.helpers);
}

// Shared and local accesses can outnumber global ones a hundredfold. So they are left alone in a library's
// kernels, which its user cannot change.
ScoutBrief AddressSampler::brief_for(const SampledLaunch& sample, std::uint64_t blocks_per_unit) const {
  const LaunchResources& resources = sample.launch.resources.value();
  const std::uint32_t multiprocessors =
      device_attribute(sample.device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  const bool has_other_spaces =
      resources.static_shared_bytes + resources.dynamic_shared_bytes + resources.local_bytes > 0 ||
      code_.calls_other_sections;
  std::vector<std::uint64_t> writes;
  for (const UnreachedAccess& access : code_.accesses) {
    if (is_global_write(access)) writes.push_back(access.offset);
  }
  return {.units = sample.call.grid.volume() / blocks_per_unit,
          .warps_per_unit = sample.launch.warps_per_block() * blocks_per_unit,
          .resident_units = std::uint64_t{resources.resident_blocks} * multiprocessors / blocks_per_unit,
          .multiprocessors = multiprocessors,
          .needs_all_blocks = sample.call.cooperative || (!code_.can_be_stopped() && may_run_whole(sample)),
          .needs_earlier_blocks = sample.is_from_cub && sample.code.may_poll,
          .may_wait = sample.code.may_wait,
          .may_poll = sample.code.may_poll || (sample.code.may_wait && shared_.activity.streams_overlap),
          .can_be_answered = shared_.activity.streams_overlap || sample.host.pageable ||
                             !shared_.activity.memory.is_all_private(),
          .has_other_spaces = has_other_spaces && !shared_.settings.global_only && !sample.is_from_library &&
                              !sample.code.debug_build,
          .must_finish = !code_.can_be_stopped(),
          .all_blocks = shared_.settings.all_blocks,
          .has_watchdog = device_attribute(sample.device, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0,
          .kept_log_sectors = ScoutRoom::kept_log_sectors,
          .most_log_sectors = room_->most_log_sectors(),
          .polls = code_.polls,
          .writes = writes};
}

Sampler::Outlook AddressSampler::scout(const SampledLaunch& sample) {
  ScoutCode code(sample, code_, handle_, *room_);
  if (code_.needs_copy) code.use_copy(*module_);
  WritableMemory writable(sample, code_, shared_.activity.memory);
  writable.add_variables(handle_, module_->variables);
  if (code_.needs_copy) writable.add_variables(code.module(), module_->variables);
  Scout scout(sample, code_, code, writable, *room_, *table_, meter_.monitor());
  const ScoutBrief brief = brief_for(sample, scout.blocks_per_unit());
  if (brief.must_finish &&
      (!writable.has_all_arguments() || !room_->can_borrow_in_full() || brief.has_watchdog))
    throw std::runtime_error("it cannot be stopped, and a sample of it might have to be");
  if (brief.must_finish) require_it_to_be_short(sample, brief);
  const ManagedPages pages(sample.launch, shared_.activity.memory);
  // A kernel with no access has nothing to show, and nowhere to be stopped.
  const bool is_idle =
      code_.accesses.empty() && !code_.calls_other_sections && !code_.needs_copy && !code_.has_teamwork;
  ScoutFindings found =
      is_idle ? ScoutFindings{.units = brief.units, .has_other_spaces = true, .has_all_other_spaces = true}
              : send_scouts(brief, [&](const ScoutPass& pass) { return scout.run(pass); });
  const bool has_pages_to_fetch =
      pages.send_back(room_->stream(), found.footprint.read_bytes + found.footprint.written_bytes);
  if (found.waits && !shared_.settings.sample_waiting_kernels) {
    if (!code.restore()) throw SampleFailed("its code could not be restored", CUDA_ERROR_UNKNOWN);
    return Outlook::waits;
  }

  const double scale = static_cast<double>(brief.units) / static_cast<double>(found.units);
  Expectation expected{.patience_seconds = patience_with(sample, found, scale), .finished = found.finished};
  // Starting and stopping the counters takes milliseconds, and tells nothing about so little work. Loops
  // without accesses take no longer in a scout than in the launch.
  const double least_counted_seconds = code_.has_unseen_loops ? 250e-6 : 600e-6;
  expected.footprint_bytes = found.footprint.read_bytes + found.footprint.written_bytes;
  expected.is_worth_counting = scale * found.seconds >= least_counted_seconds || found.stops != 0 ||
                               expected.footprint_bytes >= least_counted_bytes;
  AccessProfile profile = profile_of(sample.launch, code_, std::move(found), brief);
  profile.launch.may_page_fault |= has_pages_to_fetch;
  for (Instruction& instruction : profile.global()) {
    if (instruction.requests.empty()) continue;
    const std::uint64_t address = first_address(instruction.requests.front());
    const table::Range& stand_in_heap = table_->orders.heap;
    if (address - stand_in_heap.base >= stand_in_heap.bytes)
      instruction.allocation = allocation_holding(address);
  }
  profile.host_memory = pages.host_memory_of(profile);
  if (code_.needs_copy) {
    // The addresses are those of the copy's variables.
    std::vector<std::string> symbols;
    symbols.reserve(sample.launch.variables.size());
    for (const ModuleVariable& variable : sample.launch.variables) symbols.push_back(variable.symbol);
    profile.launch.variables = locate_variables(code.function(), symbols);
  }
  place_callees(profile, sample.symbol, module_->callees,
                [&](const std::string& function) { return code.find(function); });
  expected.is_counted_later =
      meter_.monitor().is_starting() &&
      only_streams(profile, code_, scale, device_attribute(sample.device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE));
  expected.most_written_bytes = most_written_by(profile, scale);
  if (!code.restore()) throw SampleFailed("its code could not be restored", CUDA_ERROR_UNKNOWN);
  expectations_[sample.launch.group.value()] = expected;
  shared_.journal.add_profile(sample.kernel, profile, cubin_file());
  return Outlook::runs;
}

Sampler::Outlook AddressSampler::begin(const SampledLaunch& sample) {
  Outlook outlook = Outlook::runs;
  try {
    if (!sample.is_follow_up) outlook = scout(sample);
  } catch (...) {
    room_->end_sample();
    throw;
  }
  const Expectation& expected = expectations_[sample.launch.group.value()];
  // The driver clears freed memory in the background, which would count as the launch's traffic. But freeing
  // waits for the GPU and flushes what kernels have printed, and the launch itself may need the room.
  if (outlook == Outlook::waits || expected.patience_seconds != unbounded || code_.needs_copy ||
      is_in_the_way(sample.context, 0))
    room_->end_sample();
  if (outlook == Outlook::runs)
    meter_.begin(sample, expected.is_worth_counting && (sample.is_follow_up || !expected.is_counted_later));
  return outlook;
}

CUresult AddressSampler::hold(const SampledLaunch& sample, const CountedLaunch& launch,
                              CUresult launch_status) {
  const Expectation& expected = expectations_[sample.launch.group.value()];
  const CUresult status = meter_.hold(sample, launch, launch_status, expected.patience_seconds,
                                      sample.is_follow_up ? unbounded : expected.most_written_bytes);
  is_still_running_ = status == CUDA_ERROR_NOT_READY;
  return status;
}

SampleResult AddressSampler::end(const SampledLaunch& sample, bool has_run) {
  if (!is_still_running_) room_->end_sample();
  std::optional<NativeLaunch> native = meter_.result();
  if (!has_run || !native) return {};
  const std::uint32_t shape = sample.launch.group.value();
  Expectation& expected = expectations_[shape];
  native->is_repeat = !sample.is_follow_up;
  native->is_settled = sample.is_follow_up;
  if (sample.is_follow_up) {
    // A launch that takes much longer or shorter has other work than the addresses show.
    constexpr double most_change = 1.25;
    const double first = expected.first_seconds.value_or(0);
    if (native->counts && native->seconds < most_change * first && first < most_change * native->seconds)
      shared_.journal.add_native(sample.kernel, shape, *native);
    return {native->seconds};
  }
  expected.first_seconds = native->seconds;
  shared_.journal.add_native(sample.kernel, shape, *native);
  if (!expected.finished.empty()) shared_.journal.mark_finished(sample.kernel, shape, expected.finished);
  if (expected.is_counted_later) return {native->seconds, FollowUp::once_counters_run};
  // The launch found in L2 what the scouts left there. Where that could be much of its data, only a later
  // launch shows what usually comes from DRAM.
  const bool depends_on_l2 =
      native->counts && native->counts->dram_bytes && expected.footprint_bytes >= least_counted_bytes &&
      expected.footprint_bytes < device_attribute(sample.device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  return {native->seconds, depends_on_l2 ? FollowUp::once_settled : FollowUp::none};
}

std::string AddressSampler::cubin_file() {
  if (module_->file.empty() && !module_->cubin.section(".debug_line").empty())
    module_->file = shared_.journal.add_cubin(module_->image);
  return module_->file;
}

}  // namespace coalesce
