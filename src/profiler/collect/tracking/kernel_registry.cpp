#include "collect/tracking/kernel_registry.hpp"

#include "binary/cubin.hpp"
#include "collect/tracking/host_stack.hpp"
#include "recording/demangle.hpp"

namespace coalesce {

KernelRegistry::KernelRegistry(const SessionSettings& settings, JournalWriter& journal)
    : journal_(journal), policy_(settings) {
  if (!settings.kernel_pattern.empty()) selected_.emplace(settings.kernel_pattern);
  if (!settings.excluded_pattern.empty()) excluded_.emplace(settings.excluded_pattern);
}

KernelEntry* KernelRegistry::find(CUfunction handle) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = by_handle_.find(handle); known != by_handle_.end()) return known->second;
  }
  // No lock is held over a driver call, which may call back.
  const std::string symbol = symbol_of(handle);
  if (symbol.empty()) return nullptr;
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = by_symbol_.try_emplace(symbol, KernelEntry{symbol, demangle(symbol)});
  if (is_new) introduce(entry->second);
  by_handle_[handle] = &entry->second;
  return &entry->second;
}

void KernelRegistry::introduce(KernelEntry& kernel) {
  if (selected_ && !selected_->matches(kernel.symbol)) {
    if (!said_some_are_left_out_) journal_.add_note({NoteKind::none_selected, ""});
    said_some_are_left_out_ = true;
    return;
  }
  kernel.id = journal_.add_kernel(kernel.symbol, host_stack());
  if (excluded_ && excluded_->matches(kernel.symbol)) {
    kernel.is_excluded = true;
    SamplingPolicy::give_up(kernel.history);
    journal_.add_unmeasured(*kernel.id, "--exclude-kernel leaves it out");
  }
}

void KernelRegistry::forget_handles() {
  const std::lock_guard lock(mutex_);
  by_handle_.clear();
}

void KernelRegistry::scan_module(std::string_view image) {
  const Cubin cubin(image);
  const bool debug_build = cubin.is_debug_build();
  for (const ElfSection& section : cubin.sections()) {
    if (!section.name.starts_with(code_section_prefix)) continue;
    const WaitScope scope = find_wait_loop(section.bytes, cubin.architecture());
    if (scope == WaitScope::none && !debug_build) continue;
    const std::lock_guard lock(mutex_);
    unusual_code_[std::string(section.name.substr(code_section_prefix.size()))] = {scope, debug_build};
  }
}

CodeTraits KernelRegistry::traits_of(const KernelEntry& kernel) {
  const std::lock_guard lock(mutex_);
  const auto found = unusual_code_.find(kernel.symbol);
  return found == unusual_code_.end() ? CodeTraits{} : found->second;
}

void KernelRegistry::set_profiling(bool on) {
  const std::lock_guard lock(mutex_);
  policy_.set_profiling(on);
}

std::optional<std::uint64_t> KernelRegistry::count_launch(KernelEntry& kernel, const KernelCall& call) {
  const std::lock_guard lock(mutex_);
  if (!kernel.id || !policy_.in_window()) return std::nullopt;
  LaunchTally& tally = journal_.tally(*kernel.id);
  const std::uint64_t ordinal = tally.launches++;
  tally.threads += call.threads();
  return policy_.is_due(kernel.history, ordinal, call.shape()) ? std::optional(ordinal) : std::nullopt;
}

void KernelRegistry::uncount_launch(KernelEntry& kernel, const KernelCall& call) {
  const std::lock_guard lock(mutex_);
  if (!kernel.id || !policy_.in_window()) return;
  LaunchTally& tally = journal_.tally(*kernel.id);
  if (tally.launches == 0) return;
  --tally.launches;
  tally.threads -= call.threads();
}

bool KernelRegistry::is_due(const KernelEntry& kernel, std::uint64_t ordinal, const KernelCall& call) {
  const std::lock_guard lock(mutex_);
  return policy_.is_due(kernel.history, ordinal, call.shape());
}

void KernelRegistry::sampled(KernelEntry& kernel, std::uint64_t ordinal, const KernelCall& call, double cost,
                             bool wants_follow_up) {
  const std::lock_guard lock(mutex_);
  policy_.sampled(kernel.history, ordinal, call.shape(), cost, wants_follow_up);
}

void KernelRegistry::not_sampled(KernelEntry& kernel, std::uint64_t ordinal, const std::string& reason,
                                 Retry retry) {
  const std::lock_guard lock(mutex_);
  if (retry == Retry::later) SamplingPolicy::put_off(kernel.history, ordinal);
  if (retry == Retry::never) SamplingPolicy::give_up(kernel.history);
  if (kernel.id && kernel.reasons_given.insert(reason).second) journal_.add_unmeasured(*kernel.id, reason);
}

}  // namespace coalesce
