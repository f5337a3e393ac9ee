#include "model/model.hpp"

#include <atomic>
#include <future>
#include <thread>

#include "model/launch_hints.hpp"
#include "model/prediction.hpp"

namespace coalesce {
namespace {

// Above this much PTX, each kernel gets less time and memory.
constexpr std::uint64_t large_program_bytes = 4U << 20U;

void for_each_index(std::size_t count, unsigned threads, const auto& work) {
  constexpr std::size_t most_threads = 8;
  std::atomic<std::size_t> next = 0;
  const auto run = [&] {
    for (std::size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min({count, std::size_t{threads}, most_threads}))
    others.push_back(std::async(std::launch::async, run));
  run();
  for (auto& other : others) other.get();
}

// One kernel that cannot be read costs only its own figures.
std::optional<model::LinkedKernel> link(model::ProgramCode& code, ModelledKernel& result,
                                        AccessProfile& profile) {
  try {
    auto kernel = code.link(result.symbol, MemorySpace::global, profile.assumptions);
    if (kernel) {
      profile.debug_build = kernel->routines.front().routine->module->header.debug;
      profile.architecture = kernel->routines.front().routine->module->header.target.number;
    } else {
      result.why_not = "its PTX is not in the program's file";
    }
    return kernel;
  } catch (const InputError& error) {
    result.why_not = error.what();
    return std::nullopt;
  }
}

bool may_use(const model::LinkedKernel& kernel, MemorySpace space) {
  if (space == MemorySpace::local && kernel.has_local_instructions.value_or(false)) return true;
  return kernel.any_variable([&](const ptx::Variable& variable) {
    return variable.space == ptx::space_of(space);
  }) || kernel.any_instruction([&](const ptx::Instruction& instruction) {
    return instruction.space == ptx::space_of(space);
  });
}

// Each space has an evaluation of its own, so that a long loop over shared memory costs no global figure.
void predict_spaces(model::ProgramCode& code, const model::LinkedKernel& kernel, model::Arguments& arguments,
                    const model::Effort& effort, AccessProfile& profile) {
  model::predict_accesses(kernel, arguments, effort, profile);
  for (const MemorySpace space : {MemorySpace::shared, MemorySpace::local}) {
    // Only machine code shows what ptxas spills, and which arrays it keeps in registers after all.
    profile.observed[space] = space == MemorySpace::shared || kernel.has_local_instructions.has_value();
    if (!profile.observed[space] || !may_use(kernel, space)) continue;
    if (const auto linked = code.link(kernel.entry().name, space, profile.assumptions))
      model::predict_accesses(*linked, arguments, effort, profile);
  }
  profile.launch.pointers.insert(profile.launch.pointers.end(), arguments.pointers().begin(),
                                 arguments.pointers().end());
}

}  // namespace

ProgramModel::ProgramModel(const std::filesystem::path& file, std::optional<unsigned> capability)
    : name_(file),
      file_(file),
      code_(naming_file(name_, [&] { return model::ProgramCode(file_->images(), capability); })) {}

std::vector<ModelledKernel> ProgramModel::predict_all(const ModelSettings& settings) {
  const model::LaunchHints hints(settings);
  const auto symbols = naming_file(name_, [&] { return code_.kernels(); });
  if (symbols.empty()) return {};
  hints.check_names(symbols);

  std::vector<ModelledKernel> results;
  for (const auto symbol : symbols) {
    if (!settings.is_wanted || settings.is_wanted(std::string(symbol)))
      results.push_back({std::string(symbol)});
  }
  const bool is_large = code_.ptx_bytes() / symbols.size() * results.size() > large_program_bytes;
  for_each_index(results.size(), is_large ? std::thread::hardware_concurrency() : 1, [&](std::size_t index) {
    ModelledKernel& result = results[index];
    AccessProfile profile{.engine = Engine::model};
    const auto kernel = link(code_, result, profile);
    if (kernel) result.why_not = hints.choose_shape(*kernel, profile);
    if (!result.why_not.empty()) return;
    model::Arguments arguments(kernel->entry());
    hints.set_arguments(kernel->entry(), arguments, profile);
    predict_spaces(code_, *kernel, arguments, {settings.step_limit, is_large}, profile);
    result.profile = std::move(profile);
  });
  return results;
}

ModelledKernel ProgramModel::predict(const std::string& symbol, const Launch& observed) {
  ModelledKernel result{symbol};
  AccessProfile profile{.engine = Engine::model, .launch = observed};
  const auto kernel = link(code_, result, profile);
  if (!kernel) return result;
  if (!model::is_valid_block(observed.block) || (observed.grid && !model::is_valid_grid(*observed.grid))) {
    result.why_not = "the launch's shape is not valid";
    return result;
  }
  const ptx::Function& entry = kernel->entry();
  if (!observed.arguments.empty() && observed.arguments.size() != entry.parameter_count) {
    result.why_not = "the launch's arguments do not match the PTX's parameters";
    return result;
  }
  model::Arguments arguments(entry);
  for (std::uint32_t i = 0; i < observed.arguments.size(); ++i) arguments.set_bytes(i, observed.arguments[i]);
  predict_spaces(code_, *kernel, arguments, {default_step_limit}, profile);
  result.profile = std::move(profile);
  return result;
}

}  // namespace coalesce
