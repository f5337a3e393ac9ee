#include "collect/addresses/scout_code.hpp"

#include "collect/addresses/sanitizer.hpp"
#include "collect/driver/driver.hpp"
#include "collect/driver/trace.hpp"

namespace coalesce {
namespace {

// By number, since older headers lack them.
constexpr int barrier_release_point = 29;
constexpr int bulk_load_point = 30;
constexpr int barrier_attempt_point = 39;

}  // namespace

ScoutCode::ScoutCode(const SampledLaunch& sample, const KernelCode& code, CUmodule programs,
                     const ScoutRoom& room)
    : sample_(sample),
      code_(code),
      room_(room),
      memory_(sample.context, room.side_stream()),
      programs_(programs),
      module_(programs),
      function_(sample.function) {}

ScoutCode::~ScoutCode() {
  restore();
  if (module_ != programs_) driver.cuModuleUnload(module_);
}

void ScoutCode::use_copy(const ProgramModule& original) {
  Trace trace;
  CUmodule copy = nullptr;
  COALESCE_CHECK(cuModuleLoadDataEx, &copy, scout_image(original.image, room_.find_stand_ins()).data(), 0,
                 nullptr, nullptr);
  module_ = copy;
  COALESCE_CHECK(cuModuleGetFunction, &function_, module_, sample_.symbol.c_str());
  COALESCE_CHECK(cuFuncLoad, function_);
  for (const auto which :
       {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH,
        CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED}) {
    const int value = function_attribute(sample_.function, which);
    if (value != function_attribute(function_, which))
      COALESCE_CHECK(cuFuncSetAttribute, function_, which, value);
  }
  for (const std::string_view variable : original.variables) {
    const std::string name(variable);
    CUdeviceptr from = 0, to = 0;
    std::size_t bytes = 0;
    if (driver.cuModuleGetGlobal(&from, &bytes, programs_, name.c_str()) != CUDA_SUCCESS ||
        driver.cuModuleGetGlobal(&to, &bytes, module_, name.c_str()) != CUDA_SUCCESS)
      throw std::runtime_error("the variable " + name + " could not be given to its scout");
    COALESCE_CHECK(cuMemcpyAsync, to, from, bytes, room_.stream());
  }
  trace.step("  load a harmless copy");
}

// The Sanitizer API puts a jump in place of each instruction that has a callback, so a load that is written
// back has none.
void ScoutCode::instrument(const ScoutPass& pass) {
  if (instrumented_for_ && instrumented_for_->counts_other_spaces == pass.counts_other_spaces &&
      instrumented_for_->skipped_loads == pass.skipped_loads && before_halt_.empty())
    return;
  Trace trace;
  if (!restore()) throw SampleFailed("its code could not be restored", CUDA_ERROR_UNKNOWN);
  std::vector<CodeMemory::Stretch> loads;
  loads.reserve(pass.skipped_loads.size());
  for (const std::uint64_t offset : pass.skipped_loads)
    loads.push_back(memory_.read(kernel_address() + offset, sizeof(MachineWord)));
  instrumented_for_ = pass;
  add_callbacks(pass.counts_other_spaces);
  if (!loads.empty()) memory_.write(std::move(loads));
  trace.step("  instrument");
}

void ScoutCode::halt() {
  Trace trace;
  for (const std::string& symbol : code_.functions) {
    if (const auto function = find(symbol))
      before_halt_.push_back(memory_.read(function->address, function->bytes));
  }
  std::vector<CodeMemory::Stretch> exits = before_halt_;
  for (CodeMemory::Stretch& each : exits) std::ranges::fill(each.words, plain_exit);
  memory_.write(std::move(exits));
  room_.launch_nothing();
  trace.step("  halt the scout");
}

void ScoutCode::add_callbacks(bool counts_other_spaces) {
  const auto add = [&](int point, const char* callback) {
    return sanitizer.sanitizerPatchInstructions(static_cast<Sanitizer_InstructionId>(point), module_,
                                                callback);
  };
  const auto require = [&](int point, const char* callback) {
    check(add(point, callback), "sanitizerPatchInstructions");
  };
  const LaunchResources& resources = sample_.launch.resources.value();
  const bool has_shared = resources.static_shared_bytes + resources.dynamic_shared_bytes > 0;
  const bool counts_shared = counts_other_spaces && has_shared;
  require(SANITIZER_INSTRUCTION_BLOCK_ENTER, "coalesce_enter");
  if (code_.can_be_stopped()) require(barrier_release_point, "coalesce_check");
  require(SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS, "coalesce_global");
  require(SANITIZER_INSTRUCTION_MEMCPY_ASYNC,
          counts_shared ? "coalesce_async_copy_and_store" : "coalesce_async_copy");
  add(bulk_load_point, "coalesce_bulk_load");
  if (counts_shared) {
    require(SANITIZER_INSTRUCTION_SHARED_MEMORY_ACCESS, "coalesce_shared");
    require(SANITIZER_INSTRUCTION_MATRIX_MEMORY_ACCESS, "coalesce_matrix");
  } else if (has_shared && code_.loops_over_shared && code_.can_be_stopped()) {
    require(SANITIZER_INSTRUCTION_SHARED_MEMORY_ACCESS, "coalesce_check");
  }
  if (counts_other_spaces && (resources.local_bytes > 0 || code_.calls_other_sections))
    require(SANITIZER_INSTRUCTION_LOCAL_MEMORY_ACCESS, "coalesce_local");
  if (code_.has_memory_barriers && code_.can_be_stopped()) require(barrier_attempt_point, "coalesce_check");
  if (code_.has_cluster_barriers && code_.can_be_stopped()) {
    require(SANITIZER_INSTRUCTION_CLUSTER_BARRIER_WAIT, "coalesce_check");
    require(SANITIZER_INSTRUCTION_REMOTE_SHARED_MEMORY_ACCESS, "coalesce_check");
  }
  COALESCE_CHECK_SANITIZER(sanitizerPatchModule, module_);
}

bool ScoutCode::restore() {
  constexpr int most_tries = 2;
  for (int tries = 0; instrumented_for_ && tries < most_tries; ++tries) {
    Trace trace;
    try {
      if (!before_halt_.empty()) memory_.write(before_halt_);
      before_halt_.clear();
      COALESCE_CHECK_SANITIZER(sanitizerUnpatchModule, module_);
      instrumented_for_.reset();
      trace.step("  restore the code");
    } catch (const std::runtime_error& error) {
      trace.step(error.what());
    }
  }
  return !instrumented_for_;
}

std::optional<LoadedFunction> ScoutCode::find(const std::string& symbol) const {
  LoadedFunction loaded;
  const SanitizerResult status =
      sanitizer.sanitizerGetFunctionPcAndSize(module_, symbol.c_str(), &loaded.address, &loaded.bytes);
  return status == SANITIZER_SUCCESS ? std::optional(loaded) : std::nullopt;
}

std::uint64_t ScoutCode::kernel_address() const {
  const auto kernel = find(sample_.symbol);
  if (!kernel) throw std::runtime_error("the Sanitizer API does not know the kernel's address");
  return kernel->address;
}

}  // namespace coalesce
