#include "collect/python/torch_operators.hpp"

#include <elf.h>
#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <span>
#include <string_view>

#include "binary/elf_file.hpp"
#include "binary/mapped_file.hpp"
#include "recording/input_error.hpp"

namespace coalesce {
namespace {

struct OperatorCode {
  std::uint64_t start = 0;
  std::string name;
};

// By the end of their code.
using OperatorTable = std::map<std::uint64_t, OperatorCode>;

// "copy_" from the symbol of at::_ops::copy_::call, and likewise for the nodes of autograd.
std::string_view operator_named(std::string_view symbol) {
  for (const auto& [scope, function] :
       {std::pair<std::string_view, std::string_view>{"_ZN2at4_ops", "4callE"},
        {"_ZN5torch8autograd9generated", "5applyE"},
        {"_ZN5torch8autograd", "5applyE"}}) {
    if (!symbol.starts_with(scope)) continue;
    std::size_t length = 0;
    const std::string_view rest(std::from_chars(symbol.data() + scope.size(), symbol.end(), length).ptr,
                                symbol.end());
    if (length < rest.size() && rest.substr(length).starts_with(function)) return rest.substr(0, length);
  }
  return {};
}

// A library in this process.
struct LoadedLibrary {
  std::string_view ending;  // of its path
  const char* path = nullptr;
  std::uint64_t base = 0, end = 0;

  bool holds(std::uint64_t address) const { return address >= base && address < end; }
};

LoadedLibrary loaded_library(std::string_view ending) {
  const auto visit = [](dl_phdr_info* object, std::size_t, void* data) {
    auto& library = *static_cast<LoadedLibrary*>(data);
    if (!std::string_view(object->dlpi_name).ends_with(library.ending)) return 0;
    library = {library.ending, object->dlpi_name, object->dlpi_addr};
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum))
      library.end = std::max<std::uint64_t>(library.end, library.base + segment.p_vaddr + segment.p_memsz);
    return 1;
  };
  LoadedLibrary library{ending};
  dl_iterate_phdr(visit, &library);
  return library;
}

// dladdr would take the loader's lock, which a thread that imports a module holds while it calls CUDA.
OperatorTable operators_in(const std::string& library) try {
  const MappedFile file(library);
  const ElfFile elf = read_elf(file.bytes());
  const std::string_view names = elf.section(".dynstr");
  OperatorTable table;
  for (const Elf64_Sym symbol : records_in<Elf64_Sym>(elf.section(".dynsym"))) {
    const std::string_view name = operator_named(name_at(names, symbol.st_name));
    if (!name.empty()) table[symbol.st_value + symbol.st_size] = {symbol.st_value, std::string(name)};
  }
  return table;
} catch (const InputError&) {
  return {};
}

}  // namespace

std::vector<std::string> torch_operators() {
  const LoadedLibrary torch = loaded_library("/libtorch_cpu.so");
  if (torch.path == nullptr) return {};
  const LoadedLibrary bindings = loaded_library("/libtorch_python.so");
  // It is never destroyed, since a launch may come while the program's statics are.
  static const auto* const table = new OperatorTable(operators_in(torch.path));
  std::array<void*, 256> callers{};
  std::vector<std::string> operators;
  for (void* caller : std::span(callers.data(), backtrace(callers.data(), callers.size()))) {
    // One byte back is inside the call, rather than at whatever follows it.
    const auto address = reinterpret_cast<std::uint64_t>(caller) - 1;
    // Beyond this lie the operators that called Python, not those that it called.
    if (bindings.holds(address)) break;
    if (!torch.holds(address)) continue;
    const auto found = table->upper_bound(address - torch.base);
    if (found != table->end() && found->second.start <= address - torch.base)
      operators.push_back(found->second.name);
  }
  std::ranges::reverse(operators);
  return operators;
}

}  // namespace coalesce
