#include "binary/host_debug_info.hpp"

#include <dwarf.h>

#include "recording/demangle.hpp"

namespace coalesce {
namespace {

constexpr std::string_view stub_prefix = "__device_stub_";

// libdwfl's own search for separate debug files may go to the network.
constexpr Dwfl_Callbacks this_file_only{.find_debuginfo = [](auto...) { return -1; },
                                        .section_address = dwfl_offline_section_address};

int add_part(Dwfl_Module*, void**, const char*, Dwarf_Addr, Dwarf* dwarf, Dwarf_Addr, void* parts) {
  if (dwarf != nullptr) static_cast<std::vector<Dwarf*>*>(parts)->push_back(dwarf);
  return DWARF_CB_OK;
}

// The function that holds an address and those inlined into it there, the outermost first.
void find_functions(Dwarf_Die& scope, std::uint64_t address, std::vector<Dwarf_Die>& functions) {
  for (Dwarf_Die& child : children_of(scope)) {
    const int tag = dwarf_tag(&child);
    const bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
    if (tag == DW_TAG_namespace) find_functions(child, address, functions);
    if ((!is_function && tag != DW_TAG_lexical_block) || dwarf_haspc(&child, address) != 1) continue;
    if (is_function) functions.push_back(child);
    find_functions(child, address, functions);
    return;
  }
}

std::optional<SourceLocation> inlined_at(Dwarf_Die& unit, Dwarf_Die& function) {
  Dwarf_Files* files = nullptr;
  const auto file = number_of(function, DW_AT_call_file);
  const char* path = file && dwarf_getsrcfiles(&unit, &files, nullptr) == 0
                         ? dwarf_filesrc(files, *file, nullptr, nullptr)
                         : nullptr;
  if (path == nullptr) return std::nullopt;
  return SourceLocation{absolute_source_path(unit, path),
                        static_cast<std::uint32_t>(number_of(function, DW_AT_call_line).value_or(0))};
}

// By their kernels' symbols.
void add_stubs(Dwarf* dwarf, std::map<std::string, Dwarf_Die>& stubs) {
  Dwarf_CU* current = nullptr;
  for (Dwarf_Die unit; dwarf_get_units(dwarf, current, &current, nullptr, nullptr, &unit, nullptr) == 0;) {
    for (Dwarf_Die& child : children_of(unit)) {
      if (dwarf_tag(&child) != DW_TAG_subprogram) continue;
      if (const std::string name = name_of(child); name.starts_with(stub_prefix))
        stubs.emplace(name.substr(stub_prefix.size()), child);
    }
  }
}

void add_variables(Dwarf_Die& scope, std::multimap<std::string, Dwarf_Die>& variables) {
  for (Dwarf_Die& child : children_of(scope)) {
    if (dwarf_tag(&child) == DW_TAG_namespace) add_variables(child, variables);
    if (dwarf_tag(&child) == DW_TAG_variable) variables.emplace(name_of(child), child);
  }
}

}  // namespace

// An object leaves the offsets of its names and files to the linker, and libdwfl fills them in.
HostDebugInfo::HostDebugInfo(const std::filesystem::path& file, std::vector<Type>& types)
    : session_(dwfl_begin(&this_file_only), dwfl_end), importer_(types) {
  dwfl_report_offline(session_.get(), file.c_str(), file.c_str(), -1);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  dwfl_getdwarf(session_.get(), add_part, &parts_, 0);
}

std::optional<Dwarf_Die> HostDebugInfo::unit_at(std::uint64_t address) const {
  Dwarf_Die unit;
  if (parts_.empty() || dwarf_addrdie(parts_.front(), address, &unit) == nullptr) return std::nullopt;
  return unit;
}

std::optional<Dwarf_Die> HostDebugInfo::stub_at(const std::vector<std::uint64_t>& addresses) const {
  for (const std::uint64_t address : addresses) {
    std::vector<Dwarf_Die> functions;
    if (auto unit = unit_at(address)) find_functions(*unit, address, functions);
    for (Dwarf_Die& function : functions) {
      if (name_of(function).starts_with(stub_prefix)) return function;
    }
  }
  return std::nullopt;
}

std::optional<Dwarf_Die> HostDebugInfo::stub_named(const std::string& symbol) {
  if (!stubs_) {
    stubs_.emplace();
    for (Dwarf* part : parts_) add_stubs(part, *stubs_);
  }
  if (const auto found = stubs_->find(symbol); found != stubs_->end()) return found->second;
  // The stub of an extern "C" kernel is mangled all the same.
  const std::string start = "_Z" + std::to_string(symbol.size()) + symbol;
  const auto found = stubs_->lower_bound(start);
  return found != stubs_->end() && found->first.starts_with(start) ? std::optional(found->second)
                                                                   : std::nullopt;
}

std::vector<TypeId> HostDebugInfo::parameters_of(const std::string& symbol,
                                                 const std::vector<std::uint64_t>& addresses) {
  auto stub = stub_at(addresses);
  if (!stub) stub = stub_named(symbol);
  if (!stub) return {};
  // An inlined or cloned copy may have lost or reordered parameters.
  Dwarf_Die function = referenced(*stub, DW_AT_abstract_origin).value_or(*stub);
  Dwarf_Die unit;
  importer_.survey(*dwarf_diecu(&function, &unit, nullptr, nullptr));
  std::vector<TypeId> parameters;
  for (Dwarf_Die& child : children_of(function)) {
    if (dwarf_tag(&child) != DW_TAG_formal_parameter) continue;
    const auto type = importer_.import_parameter(child);
    if (!type) return {};
    parameters.push_back(*type);
  }
  importer_.import_enclosing();
  return parameters;
}

std::optional<TypeId> HostDebugInfo::type_of_variable(const std::string& name, std::uint64_t size,
                                                      bool is_managed) {
  if (!variables_) {
    variables_.emplace();
    for (Dwarf* part : parts_) {
      Dwarf_CU* current = nullptr;
      for (Dwarf_Die unit; dwarf_get_units(part, current, &current, nullptr, nullptr, &unit, nullptr) == 0;)
        add_variables(unit, *variables_);
    }
  }
  for (auto [each, end] = variables_->equal_range(name); each != end; ++each) {
    auto type = referenced(each->second, DW_AT_type);
    // The host's stand-in for a `__managed__` variable is a pointer to it.
    if (type && is_managed) type = referenced(*type, DW_AT_type);
    if (Dwarf_Word bytes = 0; !type || dwarf_aggregate_size(&*type, &bytes) != 0 || bytes != size) continue;
    Dwarf_Die unit;
    importer_.survey(*dwarf_diecu(&each->second, &unit, nullptr, nullptr));
    const auto id = importer_.import_with_pointees(*type);
    importer_.import_enclosing();
    return id;
  }
  return std::nullopt;
}

bool HostDebugInfo::describes(const std::string& symbol, const std::vector<std::uint64_t>& addresses) {
  if (stub_at(addresses) || stub_named(symbol)) return true;
  return demangle(symbol).find("{lambda") != std::string::npos && !stubs_->empty();
}

std::vector<CallSite> HostDebugInfo::calls_at(std::uint64_t address) {
  auto unit = unit_at(address);
  if (!unit) return {};
  std::vector<Dwarf_Die> functions;
  find_functions(*unit, address, functions);
  std::optional<SourceLocation> location;
  Dwarf_Line* row = dwarf_getsrc_die(&*unit, address);
  if (int line = 0; dwarf_lineno(row, &line) == 0 && dwarf_linesrc(row, nullptr, nullptr) != nullptr) {
    location = {absolute_source_path(*unit, dwarf_linesrc(row, nullptr, nullptr)),
                static_cast<std::uint32_t>(line)};
  }
  std::vector<CallSite> calls;
  for (auto function = functions.rbegin(); function != functions.rend(); ++function) {
    calls.push_back({name_of(*function), location});
    location = inlined_at(*unit, *function);
  }
  return calls;
}

}  // namespace coalesce
