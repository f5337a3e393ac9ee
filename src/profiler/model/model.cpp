#include "model/model.hpp"

#include <atomic>
#include <future>
#include <map>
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

bool may_use(const model::LinkedKernel& kernel, MemorySpace space) {
  if (space == MemorySpace::local && kernel.has_local_instructions.value_or(false)) return true;
  return kernel.any_variable([&](const ptx::Variable& variable) {
    return variable.space == ptx::space_of(space);
  }) || kernel.any_instruction([&](const ptx::Instruction& instruction) {
    return instruction.space == ptx::space_of(space);
  });
}

// The kernel for global memory, and then for each other space that it may use. One kernel that cannot be read
// costs only its own figures: there is then none, and `result` says why.
std::vector<model::LinkedKernel> link(model::ProgramCode& code, ModelledKernel& result,
                                      AccessProfile& profile) try {
  auto global = code.link(result.symbol, MemorySpace::global, profile.assumptions, result.copy);
  if (!global) throw InputError("its PTX is not in the program's file");
  const PtxHeader& header = global->routines.front().routine->module->header;
  profile.debug_build = header.debug;
  profile.architecture = header.target.number;
  std::vector<model::LinkedKernel> spaces;
  spaces.push_back(std::move(*global));
  for (const MemorySpace space : {MemorySpace::shared, MemorySpace::local}) {
    // Only machine code shows what ptxas spills, and which arrays it keeps in registers after all.
    profile.observed[space] =
        space == MemorySpace::shared || spaces.front().has_local_instructions.has_value();
    if (profile.observed[space] && may_use(spaces.front(), space))
      spaces.push_back(code.link(result.symbol, space, profile.assumptions, result.copy).value());
  }
  return spaces;
} catch (const InputError& error) {
  result.why_not = error.what();
  return {};
}

// Each space has an evaluation of its own, so that a long loop over shared memory costs no global figure.
void predict_spaces(const std::vector<model::LinkedKernel>& spaces, model::Arguments& arguments,
                    const model::Effort& effort, AccessProfile& profile) {
  for (const model::LinkedKernel& kernel : spaces)
    model::predict_accesses(kernel, arguments, effort, profile);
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
  std::map<std::string_view, std::size_t> copies;
  for (const auto symbol : symbols) {
    if (!settings.is_wanted || settings.is_wanted(std::string(symbol)))
      results.push_back({.symbol = std::string(symbol), .copy = copies[symbol]++});
  }
  const bool is_large = code_.ptx_bytes() / symbols.size() * results.size() > large_program_bytes;
  for_each_index(results.size(), is_large ? std::thread::hardware_concurrency() : 1, [&](std::size_t index) {
    ModelledKernel& result = results[index];
    AccessProfile profile{.engine = Engine::model};
    const auto spaces = link(code_, result, profile);
    if (!spaces.empty()) result.why_not = hints.choose_shape(spaces, profile);
    if (!result.why_not.empty()) return;
    model::Arguments arguments(spaces.front().entry());
    hints.set_arguments(spaces.front().entry(), arguments, profile);
    predict_spaces(spaces, arguments, {settings.step_limit, is_large}, profile);
    result.profile = std::move(profile);
  });
  return results;
}

ModelledKernel ProgramModel::predict(const std::string& symbol, const Launch& observed, std::size_t copy) {
  ModelledKernel result{.symbol = symbol, .copy = copy};
  AccessProfile profile{.engine = Engine::model, .launch = observed};
  const auto spaces = link(code_, result, profile);
  if (spaces.empty()) return result;
  if (!model::is_valid_block(observed.block) || (observed.grid && !model::is_valid_grid(*observed.grid))) {
    result.why_not = "the launch's shape is not valid";
    return result;
  }
  const ptx::Function& entry = spaces.front().entry();
  if (!observed.arguments.empty() && observed.arguments.size() != entry.parameter_count) {
    result.why_not = "the launch's arguments do not match the PTX's parameters";
    return result;
  }
  model::Arguments arguments(entry);
  for (std::uint32_t i = 0; i < observed.arguments.size(); ++i) arguments.set_bytes(i, observed.arguments[i]);
  predict_spaces(spaces, arguments, {default_step_limit}, profile);
  result.profile = std::move(profile);
  return result;
}

}  // namespace coalesce
