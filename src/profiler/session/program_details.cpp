#include "session/program_details.hpp"

#include <algorithm>
#include <set>

#include "analysis/results/figures.hpp"
#include "analysis/results/labels.hpp"
#include "analysis/results/user_line.hpp"
#include "binary/code_blocks.hpp"
#include "binary/device_code.hpp"
#include "recording/collections.hpp"
#include "recording/demangle.hpp"
#include "recording/library_files.hpp"
#include "session/local_uses.hpp"
#include "targets/missing_code.hpp"
#include "targets/verdict.hpp"

namespace coalesce {
namespace {

namespace fs = std::filesystem;

// Opening a library the size of cuBLAS's would cost more than the run, and such libraries ship no lines.
constexpr std::uintmax_t largest_modelled_file = 128U << 20U;

bool has_no_code_for(const fs::path& file, unsigned architecture) try {
  const DeviceCode code(file);
  const auto verdicts = judge_units(code.images(), {architecture, 0});
  return !verdicts.empty() &&
         std::ranges::all_of(verdicts, [](const UnitVerdict& unit) { return unit.fate > Fate::jit; });
} catch (const InputError&) {
  return false;
}

bool has_code_but_no_ptx(const fs::path& file) try {
  const DeviceCode code(file);
  return !code.images().empty() && std::ranges::count(code.images(), CodeKind::ptx, &CodeImage::kind) == 0;
} catch (const InputError&) {
  return false;
}

// The interpreter may have lines, but they are not the script's.
bool is_python(const fs::path& file) {
  const std::string name = file.filename();
  return name.starts_with("python") || name.starts_with("libpython");
}

bool touches(const AccessProfile& profile, const ModuleVariable& variable) {
  return std::ranges::any_of(profile.global(), [&](const Instruction& each) {
    return !each.requests.empty() && first_address(each.requests.front()) - variable.address < variable.bytes;
  });
}

bool holds_pointer(const std::vector<Type>& types, TypeId id) {
  const Type& type = types[id];
  if (type.kind == TypeKind::array) return type.element && holds_pointer(types, *type.element);
  return type.kind == TypeKind::pointer || std::ranges::any_of(type.fields, [&](const Field& field) {
           return holds_pointer(types, field.type);
         });
}

}  // namespace

void ProgramDetails::note(const std::string& text) {
  add_unique(recording_.notes, {NoteKind::detail_missing, text});
}

HostDebugInfo& ProgramDetails::debug_info_of(const std::string& object) {
  return debug_infos_.try_emplace(object, object, recording_.types).first->second;
}

void ProgramDetails::add_lines(Kernel& kernel, const KernelOrigin& origin) {
  for (std::size_t i = 0; i < origin.cubins.size(); ++i) {
    if (origin.cubins[i].empty()) continue;
    const auto [entry, is_new] = line_tables_.try_emplace(origin.cubins[i]);
    try {
      if (is_new) entry->second.emplace(Cubin(MappedFile(origin.cubins[i]).bytes()));
    } catch (const InputError& error) {
      note(std::string("Some source lines are missing: ") + error.what() + ".");
    }
    if (!entry->second) continue;
    compiled_sizes_.insert(entry->second->file_sizes().begin(), entry->second->file_sizes().end());
    AccessProfile& profile = kernel.profiles[i];
    if (kernel.blocks.empty() && !profile.debug_build && !is_library_kernel(demangle(kernel.symbol)))
      kernel.blocks =
          code_blocks_of(Cubin(MappedFile(origin.cubins[i]).bytes()), kernel.symbol, *entry->second);
    for (auto& instructions : profile.instructions) {
      for (Instruction& instruction : instructions)
        instruction.source = entry->second->lines_at(kernel.symbol, instruction.offset);
    }
    if (profile.observed[MemorySpace::local] &&
        (!profile.instructions[MemorySpace::local].empty() ||
         profile.launch.resources.value_or(LaunchResources{}).local_bytes > 0))
      add_local_uses(origin.cubins[i], kernel.symbol, *entry->second, profile);
  }
}

void ProgramDetails::add_parameter_types(Kernel& kernel, const std::string& file,
                                         const std::vector<std::uint64_t>& addresses) {
  HostDebugInfo& debug_info = debug_info_of(file);
  kernel.parameters = debug_info.parameters_of(kernel.symbol, addresses);
  kernel.has_debug_info = debug_info.describes(kernel.symbol, addresses);
  for (AccessProfile& profile : kernel.profiles) {
    for (ModuleVariable& variable : profile.launch.variables) {
      const std::string name = demangle(variable.symbol);
      variable.type =
          debug_info.type_of_variable(name.substr(name.rfind(':') + 1), variable.bytes, variable.is_managed);
    }
    std::erase_if(profile.launch.variables, [&](const ModuleVariable& variable) {
      return !touches(profile, variable) &&
             !(variable.type && holds_pointer(recording_.types, *variable.type));
    });
  }
}

void ProgramDetails::add_types(Kernel& kernel, const std::vector<HostFrame>& stack) {
  if (!stack.empty() && kernel.parameters.empty() && !kernel.profiles.empty())
    add_parameter_types(kernel, stack[0].object, addresses_near_the_stub(stack));
}

void ProgramDetails::add_caller(Kernel& kernel, const std::vector<HostFrame>& stack) {
  if (stack.empty()) return;
  kernel.launched_by = library_in_file(stack.front().object);
  const std::string name = demangle(kernel.symbol);
  const bool is_librarys = !kernel.launched_by.empty() || is_library_kernel(name);
  // Behind the program's own launcher, the call that matters is in the function that holds the lambda.
  const auto lambda = users_lambda(name);
  if (kernel.call_site || (!is_librarys && !lambda)) return;
  for (const HostFrame& frame : stack) {
    if (is_python(frame.object)) return;
    if (!library_in_file(frame.object).empty()) continue;
    for (const CallSite& call : debug_info_of(frame.object).calls_at(frame.address)) {
      if (!call.source || is_library_file(call.source->file) ||
          call.function.find("__device_stub_") != std::string::npos)
        continue;
      if (!is_librarys && call.function.substr(0, call.function.find('<')) != lambda->first) continue;
      kernel.call_site = call;
      return;
    }
  }
}

void ProgramDetails::add_model_profiles(Kernel& kernel, const std::vector<HostFrame>& stack) {
  std::set<std::optional<std::uint32_t>> groups;
  for (const CounterSample& sample : kernel.counters) {
    if (stack.empty() || !groups.insert(sample.launch.group).second) continue;
    const std::string& object = stack.front().object;
    const auto [entry, is_new] = models_.try_emplace(object);
    try {
      if (is_new && fs::file_size(object) <= largest_modelled_file)
        entry->second.emplace(object, recording_.devices.at(sample.launch.device).architecture);
      if (!entry->second) return;
      // Of several kernels with this name, it is the one that gives what the counters saw.
      for (std::size_t copy = 0;; ++copy) {
        ModelledKernel modelled = entry->second->predict(kernel.symbol, sample.launch, copy);
        if (!modelled.profile) break;
        if (!reproduces(*modelled.profile, sample)) continue;
        kernel.profiles.push_back(std::move(*modelled.profile));
        break;
      }
    } catch (const std::runtime_error&) {
      if (!entry->second && !is_library(object) && has_code_but_no_ptx(object)) {
        note(fs::path(object).filename().string() +
             " has no PTX (-arch=native leaves it out; -arch=sm_XX keeps it), so the counters alone cannot "
             "name lines and causes.");
      }
      return;
    }
  }
}

bool ProgramDetails::add_advice(Failure& failure, const std::vector<HostFrame>& stack) {
  // Libraries look for kernels that may not exist. But that is also how an -rdc build for another GPU fails.
  const bool was_not_found = failure.error == "CUDA_ERROR_NOT_FOUND";
  if (!was_not_found && failure.error != "CUDA_ERROR_NO_BINARY_FOR_GPU") return true;
  if (stack.empty() || recording_.devices.empty()) return !was_not_found;
  const unsigned architecture = recording_.devices.front().architecture;
  if (was_not_found && !has_no_code_for(stack.front().object, architecture)) return false;
  const MissingCode missing = explain_missing_code(stack.front().object, architecture);
  failure.detail += (failure.detail.empty() ? "" : "\n") + missing.cause;
  failure.advice = missing.fix;
  return true;
}

}  // namespace coalesce
