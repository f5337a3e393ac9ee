#include "collect/tracking/kernel_registry.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "collect/driver/driver.hpp"
#include "collect/python/python_stack.hpp"
#include "collect/tracking/host_stack.hpp"
#include "recording/demangle.hpp"
#include "recording/library_files.hpp"

namespace coalesce {
namespace {

bool communicates(const std::string& function) {
  return function.starts_with("nccl") || function.starts_with("nvshmem");
}

}  // namespace

KernelRegistry::KernelRegistry(const SessionSettings& settings, JournalWriter& journal)
    : journal_(journal),
      policy_(settings),
      samples_waiting_kernels_(settings.sample_waiting_kernels),
      selected_pattern_(settings.kernel_pattern) {
  if (!settings.kernel_pattern.empty()) selected_.emplace(settings.kernel_pattern);
  if (!settings.excluded_pattern.empty()) excluded_.emplace(settings.excluded_pattern);
}

KernelEntry* KernelRegistry::known(CUfunction handle) {
  const std::lock_guard lock(mutex_);
  const auto entry = by_handle_.find(handle);
  return entry == by_handle_.end() ? nullptr : entry->second;
}

KernelEntry* KernelRegistry::find(CUfunction handle) {
  if (KernelEntry* kernel = known(handle)) return kernel;
  // No lock is held over a driver call, which may call back.
  const std::string symbol = symbol_of(handle);
  if (symbol.empty()) return nullptr;
  CUfunction function = nullptr;
  CUmodule module = nullptr;
  std::vector<ParameterPlace> parameters;
  if (load_function(handle, function) == CUDA_SUCCESS) {
    driver.cuFuncGetModule(&module, function);
    parameters = parameter_places(function);
  }
  const std::lock_guard lock(mutex_);
  const std::pair key{loaded_.digest_of(symbol, module), symbol};
  auto entry = by_code_.find(key);
  if (entry == by_code_.end()) {
    KernelEntry fresh{
        .symbol = symbol, .digest = key.first, .parameters = parameters, .code = &code_[symbol]};
    introduce(fresh);
    entry = by_code_.emplace(key, std::move(fresh)).first;
  }
  // Namesakes whose code was not seen share an entry, and one's arguments must not be read as the other's.
  if (function != nullptr && entry->second.parameters != parameters) entry->second.parameters.clear();
  by_handle_[handle] = &entry->second;
  return &entry->second;
}

void KernelRegistry::introduce(KernelEntry& kernel) {
  const bool is_selected = !selected_ || selected_->matches(kernel.symbol);
  const auto stack = is_selected ? host_stack() : std::vector<HostFrame>();
  const Signature signature = split_signature(demangle(kernel.symbol));
  const std::string function = signature.scope + signature.function;
  kernel.id = journal_.add_kernel(kernel.symbol, stack, is_selected, kernel.digest);
  kernel.is_from_cub = function.starts_with("cub::");
  kernel.is_from_library =
      kernel.is_from_cub || (!stack.empty() && !library_in_file(stack.front().object).empty());
  kernel.is_excluded = !is_selected || (excluded_ && excluded_->matches(kernel.symbol));
  if (kernel.is_excluded) SamplingPolicy::give_up(kernel.history);
  if (!is_selected) {
    if (!std::exchange(said_some_are_left_out_, true))
      journal_.add_note({NoteKind::none_selected, selected_pattern_});
    kernel.waits = communicates(function);
  } else if (communicates(function) && !samples_waiting_kernels_) {
    found_waiting(kernel, "it communicates with other ranks");
  } else if (kernel.is_excluded) {
    give_reason(kernel, excluded_by_name);
  }
}

void KernelRegistry::forget_handles() {
  const std::lock_guard lock(mutex_);
  by_handle_.clear();
}

void KernelRegistry::add_image(CUmodule module, const Cubin& cubin) {
  const std::lock_guard lock(mutex_);
  loaded_.add(module, cubin);
}

// Modules may share a kernel's name, so the name gets all that any of them can do.
void KernelRegistry::add_code(const ModuleTraits& module) {
  const auto memory = std::make_shared<ModuleMemory>(
      ModuleMemory{{module.variables.begin(), module.variables.end()}, module.has_heap});
  memory->variables.insert(memory->variables.end(), module.constants.begin(), module.constants.end());
  const std::lock_guard lock(mutex_);
  for (const auto& [symbol, traits] : module.kernels) {
    if (memory->has_heap || !memory->variables.empty()) module_memory_[std::string(symbol)] = memory;
    std::optional<CodeTraits>& known = code_[std::string(symbol)];
    if (!known) known = traits;
    known->include(traits);
  }
}

ModuleMemory KernelRegistry::memory_of(const KernelEntry& kernel) {
  const std::lock_guard lock(mutex_);
  const auto known = module_memory_.find(kernel.symbol);
  return known != module_memory_.end() && !kernel.is_from_library ? *known->second : ModuleMemory{};
}

CodeTraits KernelRegistry::code_of(const KernelEntry& kernel) {
  const std::lock_guard lock(mutex_);
  return kernel.code->value_or(CodeTraits{});
}

void KernelRegistry::set_profiling(bool on) {
  const std::lock_guard lock(mutex_);
  policy_.set_profiling(on);
}

// A kernel whose grid or arguments change at every launch would otherwise have no end of shapes.
ShapeHistory& KernelRegistry::shape_of(KernelEntry& kernel, const KernelCall& call) {
  constexpr std::size_t most_exact_shapes = 16, most_kinds_of_arguments = 32;
  constexpr ArgumentKind all_others{.key = 1, .is_mixed = true};
  // Many lines of a script share one kernel, with equal shapes and other strides.
  const std::uint64_t line = python_call_key();
  std::uint64_t key = call.shape() + line;
  if (kernel.families.size() >= most_exact_shapes && !kernel.families.contains(key))
    key = std::bit_width(call.threads()) + line;
  ShapeFamily& family = kernel.families[key];

  if (call.argument_words.empty()) read_argument_words(call, kernel.parameters, argument_words_);
  const std::span<const std::uint32_t> words =
      call.argument_words.empty() ? argument_words_ : call.argument_words;
  const bool is_opaque = kernel.is_from_library && !kernel.is_from_cub;
  ArgumentKind kind = is_opaque ? family.arguments.kind_of_opaque(words) : family.arguments.kind_of(words);
  if (family.scalars.size() >= most_kinds_of_arguments && !family.scalars.contains(kind.key))
    kind = all_others;
  ShapeHistory& shape = family.shapes[std::uint64_t{kind.buffers} << 32U | kind.key];
  if (shape.tally != nullptr) return shape;
  const std::uint32_t id = journal_.add_shape(kernel.id, call.grid, call.block, family.first_shape);
  family.first_shape = family.first_shape.value_or(id);
  journal_.tally(id).scalars = kind.key;
  journal_.tally(id).has_mixed_arguments = kind.is_mixed;
  return shape = {id, &journal_.tally(id), &family.history, &family.scalars[kind.key]};
}

std::optional<CountedLaunch> KernelRegistry::count_launch(KernelEntry& kernel, const KernelCall& call) {
  const std::lock_guard lock(mutex_);
  if (!policy_.in_window()) return std::nullopt;
  ShapeHistory& shape = shape_of(kernel, call);
  CountedLaunch launch{&kernel, &shape, kernel.history.launches++, shape.tally->launches++};
  shape.tally->threads += call.threads();
  if (launch.ordinal_in_shape == 0) shape.tally->first_ordinal = launch.ordinal;
  shape.tally->last_ordinal = launch.ordinal;
  launch.plan = plan_for(launch);
  return launch;
}

void KernelRegistry::uncount_launch(const CountedLaunch& launch, const KernelCall& call) {
  const std::lock_guard lock(mutex_);
  --launch.kernel->history.launches;
  --launch.shape->tally->launches;
  launch.shape->tally->threads -= call.threads();
}

Plan KernelRegistry::plan_for(CountedLaunch& launch) {
  const std::lock_guard lock(mutex_);
  const KernelHistory& history = launch.kernel->history;
  const Plan plan = launch.kernel->waits ? Plan::leave : policy_.plan(history, *launch.shape, launch.ordinal);
  launch.is_check = plan == Plan::sample && policy_.would_be_check(history, *launch.shape);
  return plan;
}

std::uint64_t KernelRegistry::timing_begins(const CountedLaunch& launch) {
  const std::lock_guard lock(mutex_);
  return policy_.timing_begins(*launch.shape);
}

void KernelRegistry::timed(const CountedLaunch& launch, double seconds, std::uint64_t stands_for) {
  const std::lock_guard lock(mutex_);
  policy_.timed(launch.kernel->history, *launch.shape, launch.ordinal_in_shape, seconds, stands_for);
}

void KernelRegistry::sampled(const CountedLaunch& launch, const SampleResult& result, double cost) {
  const std::lock_guard lock(mutex_);
  policy_.sampled(launch.kernel->history, *launch.shape, launch.plan, launch.is_check, result, cost);
}

double KernelRegistry::longest_seconds_like(const CountedLaunch& launch) {
  const std::lock_guard lock(mutex_);
  return launch.shape->family->longest_seconds;
}

void KernelRegistry::give_reason(KernelEntry& kernel, const std::string& reason) {
  if (kernel.reasons_given.insert(reason).second) journal_.add_unmeasured(kernel.id, reason);
}

void KernelRegistry::not_sampled(const CountedLaunch& launch, const std::string& reason, Retry retry) {
  const std::lock_guard lock(mutex_);
  if (retry == Retry::once_timed) launch.kernel->history.is_timed_first = true;
  if (retry == Retry::later) SamplingPolicy::put_off(launch.kernel->history, launch.ordinal);
  if (retry == Retry::never) SamplingPolicy::give_up(launch.kernel->history);
  give_reason(*launch.kernel, reason);
}

void KernelRegistry::found_waiting(KernelEntry& kernel, const std::string& reason) {
  const std::lock_guard lock(mutex_);
  kernel.waits = true;
  journal_.mark_waiting(kernel.id);
  give_reason(kernel, reason);
}

bool KernelRegistry::is_waiting(const KernelEntry& kernel) {
  const std::lock_guard lock(mutex_);
  return kernel.waits;
}

double KernelRegistry::patience_with(CUcontext context) {
  const std::lock_guard lock(mutex_);
  return queued_[context].patience();
}

void KernelRegistry::queued(CUcontext context, Waiting waiting) {
  const std::lock_guard lock(mutex_);
  queued_[context].add(waiting, 0);
}

void KernelRegistry::queued(CUcontext context, const KernelEntry& kernel, const KernelCall& call) {
  const std::lock_guard lock(mutex_);
  const bool may_wait = code_of(kernel).may_wait && !kernel.is_from_cub;
  queued_[context].add(kernel.waits ? Waiting::surely
                       : may_wait   ? Waiting::perhaps
                                    : Waiting::never,
                       kernel.history.seconds_per_thread * static_cast<double>(call.threads()));
}

void KernelRegistry::became_idle(CUcontext context) {
  const std::lock_guard lock(mutex_);
  queued_[context] = {};
}

}  // namespace coalesce
