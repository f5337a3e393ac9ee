#include "binary/code_traits.hpp"

#include <elf.h>

#include <optional>
#include <set>

#include "binary/machine_word.hpp"

namespace coalesce {
namespace {

// NVIDIA does not document these flags.
constexpr std::uint8_t managed_symbol_flag = 0x04;
constexpr std::uint8_t kernel_symbol_flag = 0x10;

constexpr CodeTraits harmless{false, false, false, false, false, false, false};

struct FunctionScan {
  CodeTraits traits = harmless;
  CodeTraits if_repeated = harmless;  // by a caller's loop
  bool calls_out = false;
};

bool observes(const MachineWord& word, unsigned architecture) {
  using enum Operation;
  if (word.is_one_of({load_global, load_global_256, load_generic}))
    return word.sees_other_multiprocessors(architecture);
  // A fence empties L1, which lets a plain load poll.
  if (word.is_one_of({atomic_generic, atomic_global, atomic_float_generic, atomic_float_global}))
    return !word.drops_result();
  return word.is_one_of({swap_generic, swap_global, cache_control});
}

// Those that the hardware lacks are built from compare-and-swap.
bool may_be_float_atomic(const MachineWord& word, unsigned architecture) {
  using enum Operation;
  const bool shares_integer_opcodes = architecture < 90;
  return word.is_one_of({atomic_float_generic, atomic_float_global, reduction_float, swap_generic,
                         swap_global, swap_shared}) ||
         (shares_integer_opcodes && word.is_one_of({atomic_generic, atomic_global, reduction}));
}

// Every cycle through an instruction has a backward branch that spans it.
FunctionScan scan_function(std::string_view code, unsigned architecture) {
  using enum Operation;
  FunctionScan scan;
  std::optional<std::int64_t> last_observation, last_poll, last_call;
  bool calls_in_a_loop = false;
  std::int64_t next = 0;
  for (const MachineWord& word : records_in<MachineWord>(code)) {
    const Operation operation = word.operation();
    const std::int64_t here = next;
    next += sizeof word;
    if (observes(word, architecture)) last_observation = here;
    if (last_observation == here && operation != swap_generic && operation != swap_global) last_poll = here;
    if (operation == call_relative || operation == call_absolute) last_call = here;
    if (operation == branch || operation == branch_indirect) {
      const std::int64_t target = operation == branch ? next + word.branch_distance(architecture) : 0;
      scan.traits.may_wait |= last_observation >= target;
      scan.traits.may_poll |= last_poll >= target;
      calls_in_a_loop |= last_call >= target;
    }
    scan.traits.has_float_atomics |= may_be_float_atomic(word, architecture);
    scan.calls_out |= operation == call_absolute;
    scan.traits.has_unseen_effects |= word.effect() != Effect::seen;
    scan.traits.has_generic_accesses |=
        word.is_one_of({load_generic, store_generic, atomic_generic, swap_generic, atomic_float_generic});
  }
  scan.if_repeated.may_wait = last_observation.has_value();
  scan.if_repeated.may_poll = last_poll.has_value();
  if (calls_in_a_loop) scan.traits.include(scan.if_repeated);
  return scan;
}

struct Symbols {
  std::set<std::string_view> kernels;
  std::vector<std::string_view> variables;
  CodeTraits of_imports = harmless;
  bool has_unlisted_memory = false;
  bool has_heap = false;
  std::vector<std::string_view> constants;
};

// The compiler's own objects, such as strings, have a `$` or two underscores in front. The libraries define
// empty ones of one byte by the dozen.
bool is_users_variable(const Elf64_Sym& symbol, std::string_view name, const Cubin& cubin,
                       std::string_view section) {
  const bool is_there =
      symbol.st_shndx < cubin.sections.size() && cubin.sections[symbol.st_shndx].name.starts_with(section);
  const bool is_empty = symbol.st_size <= (name.find("_INTERNAL_") != std::string_view::npos ? 1 : 0);
  return is_there && !is_empty && !name.starts_with('$') && !name.starts_with("__") &&
         !name.starts_with("_ZTV");
}

Symbols read_symbols(const Cubin& cubin) {
  Symbols symbols;
  const std::string_view names = cubin.section(".strtab");
  for (const Elf64_Sym& symbol : records_in<Elf64_Sym>(cubin.section(".symtab"))) {
    const std::string_view name = name_at(names, symbol.st_name);
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) {
      symbols.has_unlisted_memory |= (symbol.st_other & managed_symbol_flag) != 0;
      if (is_users_variable(symbol, name, cubin, ".nv.global")) symbols.variables.push_back(name);
      if (is_users_variable(symbol, name, cubin, ".nv.constant3")) symbols.constants.push_back(name);
    } else if (symbol.st_shndx != SHN_UNDEF) {
      if ((symbol.st_other & kernel_symbol_flag) != 0) symbols.kernels.insert(name);
    } else if (name != "__assertfail") {  // which ends the context, so that nothing is repeated
      const bool is_heap = name.ends_with("malloc") || name.ends_with("free");
      symbols.of_imports.has_unseen_effects = true;
      symbols.of_imports.may_launch_children |= !is_heap && name != "vprintf";
      symbols.has_unlisted_memory |= is_heap;
      symbols.has_heap |= is_heap;
    }
  }
  return symbols;
}

}  // namespace

void CodeTraits::include(const CodeTraits& other) {
  may_wait |= other.may_wait;
  may_poll |= other.may_poll;
  has_unseen_effects |= other.has_unseen_effects;
  may_launch_children |= other.may_launch_children;
  has_generic_accesses |= other.has_generic_accesses;
  debug_build |= other.debug_build;
  has_float_atomics |= other.has_float_atomics;
}

ModuleTraits scan_code(const Cubin& cubin) {
  const unsigned architecture = cubin.architecture().number;
  const bool is_known = has_known_encoding(architecture);
  const bool debug_build = cubin.is_debug_build();
  const Symbols symbols = read_symbols(cubin);
  std::map<std::string_view, FunctionScan> kernels;
  CodeTraits of_callees = symbols.of_imports;
  for (const ElfSection& section : cubin.sections) {
    if (!section.name.starts_with(code_section_prefix)) continue;
    const std::string_view name = section.name.substr(code_section_prefix.size());
    const FunctionScan scan = is_known ? scan_function(section.bytes, architecture) : FunctionScan{{}};
    if (symbols.kernels.contains(name)) {
      kernels[name] = scan;
    } else {
      of_callees.include(scan.traits);
      of_callees.include(scan.if_repeated);
    }
  }
  ModuleTraits module{.variables = symbols.variables,
                      .has_unlisted_memory = symbols.has_unlisted_memory,
                      .has_heap = symbols.has_heap,
                      .constants = symbols.constants};
  for (auto& [name, scan] : kernels) {
    if (scan.calls_out) scan.traits.include(of_callees);
    scan.traits.debug_build = debug_build;
    module.kernels[name] = scan.traits;
  }
  return module;
}

}  // namespace coalesce
