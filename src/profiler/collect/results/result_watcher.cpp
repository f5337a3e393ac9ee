#include "collect/results/result_watcher.hpp"

#include <bit>
#include <utility>

#include "collect/driver/driver.hpp"
#include "recording/demangle.hpp"

namespace coalesce {
namespace {

// Reading managed memory moves all of it to the GPU, which may hold less than the program asked for.
constexpr std::uint64_t largest_managed_buffer = 4ULL << 30U;

// Every early launch, and then fewer and fewer.
bool is_due(std::uint64_t ordinal) { return ordinal < 4 || std::has_single_bit(ordinal); }

// Registered memory may have another address on the GPU, or none.
bool is_at_same_address_on_gpu(std::uint64_t address) {
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_DEVICE_POINTER;
  CUdeviceptr on_gpu = 0;
  void* value = &on_gpu;
  return driver.cuPointerGetAttributes(1, &attribute, &value, address) == CUDA_SUCCESS && on_gpu == address;
}

bool is_managed(std::uint64_t address) {
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_IS_MANAGED;
  unsigned answer = 0;
  void* value = &answer;
  return driver.cuPointerGetAttributes(1, &attribute, &value, address) == CUDA_SUCCESS && answer != 0;
}

bool is_variable(const WatchedBuffer& buffer) { return !buffer.described.symbol.empty(); }
bool is_any(const WatchedBuffer&) { return true; }

}  // namespace

ResultWatcher::ResultWatcher(const MemoryWatch& settings, const void* digest_image,
                             const std::atomic<int>& captures, StackReader read_stack)
    : settings_(settings),
      captures_(captures),
      read_stack_(read_stack),
      log_(settings.folder),
      reader_(digest_image) {}

void ResultWatcher::module_loaded(const ModuleTraits& module) {
  const auto variables =
      std::make_shared<const std::vector<std::string>>(module.variables.begin(), module.variables.end());
  const std::lock_guard lock(code_mutex_);
  for (const auto& [symbol, traits] : module.kernels)
    code_[std::string(symbol)] = {traits.has_float_atomics, variables};
}

void ResultWatcher::unless_stopped(const std::function<void()>& work) {
  const std::lock_guard lock(mutex_);
  if (is_stopped_) return;
  try {
    work();
  } catch (const std::runtime_error& error) {
    is_stopped_ = true;
    log_.add_stop(error.what());
  }
}

void ResultWatcher::wait_for_gpu() const {
  CUcontext context = nullptr;
  COALESCE_CHECK(cuCtxGetCurrent, &context);
  const CUresult status = wait_until_idle(context, settings_.patience_seconds);
  if (status == CUDA_ERROR_NOT_READY)
    throw std::runtime_error("a kernel seems to wait for the host or for another");
  check(status, "a kernel");
}

void ResultWatcher::entering(const DriverCall& call, const std::vector<KernelCall>& kernels) {
  unless_stopped([&] {
    const CallRole role = role_of(call);
    if (const auto freed = address_freed_by(call)) {
      WatchedBuffer* buffer = buffers_.holding(*freed);
      if (buffer == nullptr || buffer->described.base != *freed) return;
      if (buffers_.can_afford(Occasion::end)) log_end_of({buffer});
      buffers_.forget(*buffer);
    } else if (role == CallRole::unload) {
      // Nothing says which variables go. Those that stay are found again at their kernels' next launch.
      const auto variables = buffers_.those_that(is_variable);
      log_end_of(variables);
      for (const WatchedBuffer* variable : variables) buffers_.forget(*variable);
      modules_.clear();
    } else if (role == CallRole::end_context) {
      log_end_of(buffers_.those_that(is_any));
    } else if (const auto copy = copy_made_by(call)) {
      copying(*copy);
    } else if (role == CallRole::launch || role == CallRole::graph_launch) {
      launching(kernels, call.context, role == CallRole::graph_launch);
    }
  });
}

void ResultWatcher::leaving(const DriverCall& call) {
  const std::lock_guard lock(mutex_);
  if (const auto launch = std::exchange(open_launch_, std::nullopt)) {
    mutex_.unlock();
    if (*call.result == CUDA_SUCCESS) unless_stopped([&] { launched(*launch); });
  }
  if (*call.result != CUDA_SUCCESS || captures_ > 0) return;
  unless_stopped([&] {
    if (const auto made = buffer_made_by(call)) allocated(*made, call.context);
    if (role_of(call) == CallRole::synchronize) synchronised(call.context);
  });
}

void ResultWatcher::allocated(const NewBuffer& made, CUcontext context) {
  const Buffer& buffer = made.buffer;
  if (buffer.bytes == 0 || context == nullptr) return;
  if (buffer.kind == BufferKind::managed && buffer.bytes > largest_managed_buffer) return;
  if (made.has_contents && !is_at_same_address_on_gpu(buffer.base)) return;
  if (made.is_stream_ordered) wait_for_gpu();
  // What an earlier buffer left there could pass for a result that was never written.
  if (!made.has_contents) reader_.fill({buffer.base, buffer.bytes}, settings_.fresh_byte);
  buffers_.add(buffer, context).launches_when_seen = launches_;
}

ResultWatcher::KernelHistory& ResultWatcher::history_of(const std::string& symbol, CUfunction function,
                                                        CUcontext context) {
  CUmodule module = nullptr;
  COALESCE_CHECK(cuFuncGetModule, &module, function);
  const auto [entry, is_new] = kernels_.try_emplace(symbol, static_cast<std::uint32_t>(kernels_.size()));
  const bool is_new_module = modules_.insert(module).second;
  if (!is_new && !is_new_module) return entry->second;
  Code code;
  if (const std::lock_guard lock(code_mutex_); code_.contains(symbol)) code = code_[symbol];
  if (is_new) log_.add(LaunchedKernel{symbol, read_stack_(), code.has_float_atomics});
  if (!is_new_module || !code.variables) return entry->second;
  for (const std::string& name : *code.variables) {
    CUdeviceptr base = 0;
    std::size_t bytes = 0;
    if (driver.cuModuleGetGlobal(&base, &bytes, module, name.c_str()) != CUDA_SUCCESS) continue;
    const BufferKind kind = is_managed(base) ? BufferKind::managed : BufferKind::variable;
    buffers_.add({.kind = kind, .base = base, .bytes = bytes, .symbol = name, .kernel = entry->second.id},
                 context);
  }
  return entry->second;
}

void ResultWatcher::launching(const std::vector<KernelCall>& kernels, CUcontext context, bool is_graph) {
  ++launches_;
  // Waiting would break the capture. A launch that is captured is seen when its graph runs.
  if (captures_ > 0) return;
  WatchedLaunch launch;
  std::vector<std::pair<WatchedBuffer*, BufferUse>> uses;
  bool is_wanted = false;
  for (const KernelCall& call : kernels) {
    const std::string symbol = symbol_of(call.handle);
    CUfunction function = nullptr;
    // The launch is about to fail in the same way.
    if (symbol.empty() || context == nullptr || load_function(call.handle, function) != CUDA_SUCCESS) return;
    KernelHistory& history = history_of(symbol, function, context);
    if (!buffers_.can_afford(Occasion::launch)) continue;
    WatchedLaunch::Kernel& kernel = launch.kernels.emplace_back(history.id, history.launches++);
    kernel.call = call;
    const bool may_be_repeated = kernel.ordinal == 0 && !is_graph;
    is_wanted |= is_due(kernel.ordinal);
    for (const PointerArgument& word : possible_pointers(call, function)) {
      WatchedBuffer* buffer = buffers_.holding(word.address);
      if (buffer == nullptr) continue;
      kernel.buffers.insert(buffer->id);
      if (may_be_repeated &&
          std::ranges::count(settings_.outputs,
                             OutputArgument{demangle(symbol), word.parameter, word.offset}) > 0)
        kernel.outputs.push_back(buffer);
      is_wanted |= history.buffers.insert(buffer->id).second;
      uses.emplace_back(buffer, BufferUse{buffer->id, word.address - buffer->described.base, history.id,
                                          word.parameter, word.offset});
    }
  }
  if (!is_wanted) return;
  for (const auto& [buffer, use] : uses) buffers_.add_use(*buffer, use);
  wait_for_gpu();
  // A pointer may hide in memory, so any buffer could be written.
  launch.buffers = buffers_.those_that([&](const WatchedBuffer& each) { return each.context == context; });
  launch.digests = buffers_.digests_of(launch.buffers, Occasion::launch);
  for (std::size_t i = 0; i < launch.buffers.size(); ++i) {
    WatchedBuffer& buffer = *launch.buffers[i];
    buffer.first_digest = buffer.first_digest.value_or(launch.digests[i]);
    if (buffer.is_argument && !std::exchange(buffer.has_started, true))
      buffers_.log(
          buffer,
          {.occasion = Occasion::start, .bytes = buffer.described.bytes, .digest = launch.digests[i]});
  }
  open_launch_ = std::move(launch);
  mutex_.lock();
}

void ResultWatcher::launched(const WatchedLaunch& launch) {
  wait_for_gpu();
  const std::vector<std::uint64_t> digests = buffers_.digests_of(launch.buffers, Occasion::launch);
  for (std::size_t i = 0; i < digests.size(); ++i) {
    WatchedBuffer& buffer = *launch.buffers[i];
    const bool has_changed = digests[i] != launch.digests[i];
    buffer.was_written |= has_changed;
    std::set<std::uint32_t> credited;
    for (const WatchedLaunch::Kernel& kernel : launch.kernels) {
      // Of a graph's kernels, those that are given the buffer are taken to have written it.
      const bool is_reached =
          kernel.buffers.contains(buffer.id) || (has_changed && launch.kernels.size() == 1);
      if (!is_reached || !credited.insert(kernel.id).second) continue;
      buffers_.log(buffer, {.occasion = Occasion::launch,
                            .kernel = kernel.id,
                            .launch = kernel.ordinal,
                            .was_written = has_changed,
                            .bytes = buffer.described.bytes,
                            .digest = digests[i]});
    }
  }
  if (launch.kernels.size() == 1 && digests == launch.digests) repeat(launch.kernels.front());
}

// An earlier kernel may have left the very results that this one should write, which would hide a missing
// write. A launch that changed nothing can be made again without harm.
void ResultWatcher::repeat(const WatchedLaunch::Kernel& kernel) {
  constexpr std::uint64_t largest_output = 1U << 30U;
  for (WatchedBuffer* buffer : kernel.outputs) {
    const Allocation whole = buffer->whole();
    if (whole.bytes > largest_output || buffer->is_host_visible()) continue;
    const std::string contents = reader_.image_of(whole, whole.bytes);
    reader_.fill(whole, settings_.fresh_byte);
    const std::uint64_t filled = buffers_.digest_of(*buffer, whole, Occasion::repeat);
    check(launch(kernel.call), "cuLaunchKernelEx");
    wait_for_gpu();
    const std::uint64_t digest = buffers_.digest_of(*buffer, whole, Occasion::repeat);
    buffers_.log(*buffer, {.occasion = Occasion::repeat,
                           .kernel = kernel.id,
                           .was_written = digest != filled,
                           .bytes = whole.bytes,
                           .digest = digest});
    reader_.write(whole.base, contents);
  }
}

void ResultWatcher::copying(const MemoryCopy& copy) {
  WatchedBuffer* source = buffers_.holding(copy.source.base);
  if (source == nullptr || source->described.kind == BufferKind::pinned || launches_ == 0) return;
  const std::uint64_t offset = copy.source.base - source->described.base;
  if (copy.source.bytes == 0 || copy.source.bytes > source->described.bytes - offset) return;
  if (WatchedBuffer* destination = buffers_.holding(copy.destination)) {
    // It now holds the same type.
    if (destination->uses.empty() && source->uses.contains(offset)) {
      BufferUse use = source->uses[offset];
      use.buffer = destination->id;
      use.offset = copy.destination - destination->described.base;
      log_.add(destination->uses[use.offset] = use);
    }
    if (!destination->is_host_visible()) return;
  }
  if (captures_ > 0 || !buffers_.can_afford(Occasion::copy)) return;
  const CurrentContext current(source->context);
  wait_for_gpu();
  buffers_.log(*source, {.occasion = Occasion::copy,
                         .was_written = true,
                         .offset = offset,
                         .bytes = copy.source.bytes,
                         .digest = buffers_.digest_of(*source, copy.source, Occasion::copy)});
}

// The host may now read what kernels wrote to managed and pinned memory, and then write over it.
void ResultWatcher::synchronised(CUcontext context) {
  const auto readable = buffers_.those_that([&](const WatchedBuffer& buffer) {
    return buffer.is_host_visible() && buffer.context == context && buffer.launches_when_seen != launches_ &&
           (buffer.was_written || buffer.is_argument);
  });
  if (readable.empty() || !buffers_.can_afford(Occasion::synchronisation)) return;
  wait_for_gpu();
  const std::vector<std::uint64_t> digests = buffers_.digests_of(readable, Occasion::synchronisation);
  for (std::size_t i = 0; i < digests.size(); ++i) {
    WatchedBuffer& buffer = *readable[i];
    buffer.launches_when_seen = launches_;
    buffers_.log(buffer, {.occasion = Occasion::synchronisation,
                          .was_written = buffer.was_written || buffer.first_digest != digests[i],
                          .bytes = buffer.described.bytes,
                          .digest = digests[i]});
  }
}

void ResultWatcher::log_end_of(const std::vector<WatchedBuffer*>& buffers) {
  if (captures_ > 0 || launches_ == 0) return;
  CUcontext idle = nullptr;
  for (WatchedBuffer* buffer : buffers) {
    // Otherwise it only served to stage copies.
    if (buffer->described.kind == BufferKind::pinned && !buffer->was_written && !buffer->is_argument)
      continue;
    const CurrentContext current(buffer->context);
    if (std::exchange(idle, buffer->context) != buffer->context) wait_for_gpu();
    const std::uint64_t digest = buffers_.digest_of(*buffer, buffer->whole(), Occasion::end);
    // A launch that was not watched may have written it. So may the host, if it can see it.
    const bool has_changed = !buffer->is_host_visible() && buffer->first_digest.value_or(digest) != digest;
    buffers_.log(*buffer, {.occasion = Occasion::end,
                           .was_written = buffer->was_written || has_changed,
                           .bytes = buffer->described.bytes,
                           .digest = digest});
  }
}

void ResultWatcher::context_ending(CUcontext context) {
  const std::lock_guard lock(mutex_);
  const auto is_its_own = [&](const WatchedBuffer& buffer) { return buffer.context == context; };
  for (const WatchedBuffer* buffer : buffers_.those_that(is_its_own)) buffers_.forget(*buffer);
  reader_.context_ending(context);
  modules_.clear();
}

void ResultWatcher::process_ending() {
  unless_stopped([&] {
    log_end_of(buffers_.those_that(is_any));
    is_stopped_ = true;
  });
}

}  // namespace coalesce
