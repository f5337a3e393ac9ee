#include "model/program_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <ranges>
#include <span>

#include "binary/cubin.hpp"
#include "binary/device_code.hpp"
#include "model/lowering.hpp"
#include "recording/input_error.hpp"

namespace coalesce::model {
namespace {

// The one that the GPU would run, or else the one that was made from the PTX, or else the newest.
const CodeImage* best_cubin(std::span<const CodeImage> unit, const CodeImage& ptx,
                            std::optional<unsigned> capability) {
  for (const unsigned gpu : {capability.value_or(0), ptx.architecture.number}) {
    const auto runs = [&](Architecture code) { return can_decode(code) && machine_code_runs_on(code, gpu); };
    if (const CodeImage* cubin = newest_image(unit, CodeKind::machine_code, runs)) return cubin;
  }
  return newest_image(unit, CodeKind::machine_code, can_decode);
}

[[noreturn]] void explain_missing_ptx(const std::vector<CodeImage>& images,
                                      std::optional<unsigned> capability) {
  if (images.empty()) throw InputError(no_device_code);
  const auto any = [](Architecture) { return true; };
  const std::string digits =
      capability ? std::to_string(*capability)
                 : std::ranges::max(images, {}, &CodeImage::architecture).architecture.digits();
  const std::string flag = fmt::format(
      "build with -gencode arch=compute_{0},code=compute_{0} as well (in CMake, "
      "CMAKE_CUDA_ARCHITECTURES={0}, without -real)",
      digits);
  if (const CodeImage* ptx = newest_image(images, CodeKind::ptx, any)) {
    throw InputError(fmt::format("its PTX is for compute_{}, which an sm_{} GPU cannot run; {}",
                                 ptx->architecture.digits(), digits, flag));
  }
  if (newest_image(images, CodeKind::lto_ir, any) != nullptr) {
    throw InputError("it was built for link-time optimisation (-dlto), which keeps no PTX; " + flag);
  }
  throw InputError("it holds machine code but no PTX, which the model needs; " + flag);
}

// A function's instructions, without the directives and labels, whose numbers depend on the rest of its file.
std::string instructions_of(const ptx::Module& module, std::string_view name) {
  const std::size_t start = module.definitions.at(name);
  std::size_t end = module.text.size();
  for (const auto& [other, place] : module.definitions) {
    if (place > start) end = std::min(end, place);
  }
  std::string instructions;
  for (const auto part : std::views::split(module.text.substr(start, end - start), '\n')) {
    std::string_view line(part.begin(), part.end());
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
    if (line.starts_with('@') ||
        (!line.empty() && std::isalpha(static_cast<unsigned char>(line.front())) != 0))
      instructions += line.substr(0, line.find_first_of("$/"));
  }
  return instructions;
}

}  // namespace

ProgramCode::ProgramCode(const std::vector<CodeImage>& images, std::optional<unsigned> capability)
    : capability_(capability) {
  for (const auto unit : units_of(images)) {
    const CodeImage* ptx = newest_image(unit, CodeKind::ptx, [&](Architecture code) {
      return !capability || ptx_compiles_for(code, *capability);
    });
    if (ptx == nullptr) continue;
    const CodeImage* cubin = best_cubin(unit, *ptx, capability);
    units_.push_back({*ptx, cubin != nullptr ? std::optional(*cubin) : std::nullopt});
  }
  if (units_.empty()) explain_missing_ptx(images, capability);
}

std::uint64_t ProgramCode::ptx_bytes() const {
  std::uint64_t bytes = 0;
  for (const Unit& unit : units_) bytes += unit.ptx.bytes;
  return bytes;
}

const ptx::Module& ProgramCode::module_of(Unit& unit) {
  if (!unit.module) {
    unit.module = ptx::index_module(contents_of(unit.ptx, unit.ptx_buffer));
    for (const auto& definition : unit.module->definitions) {
      std::vector<Unit*>& definers = definers_[definition.first];
      // Each file that uses a template has its own copy of the same kernel.
      const auto is_the_same = [&](const Unit* other) {
        return instructions_of(*other->module, definition.first) ==
               instructions_of(*unit.module, definition.first);
      };
      if (std::ranges::none_of(definers, is_the_same)) definers.push_back(&unit);
    }
  }
  return *unit.module;
}

std::vector<std::string_view> ProgramCode::kernels() {
  std::vector<std::string_view> symbols;
  for (Unit& unit : units_) {
    for (const auto symbol : module_of(unit).kernels) {
      if (std::ranges::count(definers_.at(symbol), &unit) > 0) symbols.push_back(symbol);
    }
  }
  return symbols;
}

ProgramCode::Unit* ProgramCode::find_definition(std::string_view name, std::size_t copy) {
  for (auto unit = units_.begin(); !definers_.contains(name) || definers_.at(name).size() <= copy; ++unit) {
    if (unit == units_.end()) return nullptr;
    module_of(*unit);
  }
  return definers_.at(name)[copy];
}

std::string_view ProgramCode::section_of(Unit& unit, std::string_view prefix, std::string_view function) {
  if (!unit.sections) {
    unit.sections.emplace();
    const ElfFile cubin = unit.cubin ? read_elf(contents_of(*unit.cubin, unit.cubin_buffer)) : ElfFile{};
    for (const ElfSection& section : cubin.sections) unit.sections->emplace(section.name, section.bytes);
  }
  const auto found = unit.sections->find(std::string(prefix).append(function));
  return found == unit.sections->end() ? std::string_view() : found->second;
}

std::optional<LinkedKernel> ProgramCode::link(std::string_view symbol, MemorySpace space,
                                              std::vector<std::string>& assumptions, std::size_t copy) {
  std::unique_lock lock(mutex_);
  Unit* const home = find_definition(symbol, copy);
  lock.unlock();
  if (home == nullptr) return std::nullopt;
  LinkedKernel kernel;
  kernel.routines.push_back(
      {std::make_shared<ptx::Routine>(ptx::make_routine(*home->module, symbol, space))});
  if (!kernel.entry().is_kernel) return std::nullopt;

  lock.lock();
  std::vector<Unit*> owners{home};
  std::map<const ptx::Routine*, std::size_t> places;
  AccessWidths widths, local_widths;
  for (std::size_t i = 0; i < kernel.routines.size(); ++i) {
    const ptx::Routine& routine = *kernel.routines[i].routine;
    for (const auto name : routine.callees) {
      Unit* owner = owners[i]->module->definitions.contains(name) ? owners[i]
                    : owners[i]->ptx.relocatable                  ? find_definition(name)
                                                                  : nullptr;
      if (owner == nullptr) continue;
      auto& callee = owner->callees[space][name];
      if (!callee) callee = std::make_shared<ptx::Routine>(ptx::make_routine(*owner->module, name, space));
      const auto [place, is_new] = places.emplace(callee.get(), kernel.routines.size());
      kernel.routines[i].callees[name] = place->second;
      if (!is_new) continue;
      kernel.routines.push_back({callee});
      owners.push_back(owner);
    }
    kernel.routines[i].first_access = kernel.accesses.size();
    for (const auto step : routine.accesses)
      kernel.accesses.push_back({&routine, &routine.function.instructions[step]});
    kernel.specials_read |= routine.specials_read;
    // Without -rdc, a function's code lies in the section of each kernel that calls it.
    const std::string_view code = section_of(*owners[i], code_section_prefix, routine.function.name);
    count_machine_accesses(code, widths, space);
    count_machine_accesses(code, local_widths, MemorySpace::local);
    kernel.has_spills |=
        !spill_offsets(section_of(*owners[i], info_section_prefix, routine.function.name)).empty();
  }

  const bool has_machine_code = !section_of(*home, code_section_prefix, symbol).empty();
  lock.unlock();
  lower_accesses(kernel, has_machine_code ? std::optional(widths) : std::nullopt);
  if (has_machine_code) kernel.has_local_instructions = local_widths != AccessWidths{};
  if (space != MemorySpace::global) return kernel;
  const unsigned built_for = has_machine_code ? home->cubin->architecture.number : 0;
  const unsigned ptx_for = home->ptx.architecture.number;
  if (!has_machine_code) {
    assumptions.emplace_back("ptxas keeps plain accesses as the PTX has them (the file has no machine code)");
  } else if (built_for != ptx_for ||
             (capability_ && !machine_code_runs_on(home->cubin->architecture, *capability_))) {
    assumptions.push_back(fmt::format(
        "the GPU runs code like the PTX for compute_{} and the machine code for sm_{}", ptx_for, built_for));
  }
  return kernel;
}

}  // namespace coalesce::model
