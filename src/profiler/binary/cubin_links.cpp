#include "binary/cubin_links.hpp"

#include <elf.h>

namespace coalesce {

std::vector<FunctionLink> function_links(const Cubin& cubin) {
  const std::string_view names = cubin.section(".strtab"), symbols = cubin.section(".symtab");
  std::vector<FunctionLink> links;
  for (std::size_t table = 0; table < cubin.sections.size(); ++table) {
    const auto& [name, bytes] = cubin.sections[table];
    const bool has_addends = name.starts_with(".rela.");
    if ((!has_addends && !name.starts_with(".rel.")) || name.find("debug_") < std::size(".rela.nv_"))
      continue;
    const std::size_t size = has_addends ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
    for (std::size_t at = 0; at + size <= bytes.size(); at += size) {
      const auto entry = read_at<Elf64_Rel>(bytes, at, "a relocation");
      const auto symbol =
          read_at<Elf64_Sym>(symbols, ELF64_R_SYM(entry.r_info) * sizeof(Elf64_Sym), "a symbol");
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
      links.push_back({name_at(names, symbol.st_name), symbol.st_shndx == SHN_UNDEF,
                       name.substr(name.find('.', 1)), entry.r_offset, table, bytes.substr(at, size)});
    }
  }
  return links;
}

std::vector<std::string_view> changeable_variables(const Cubin& cubin) {
  const std::string_view names = cubin.section(".strtab");
  std::vector<std::string_view> variables;
  for (const Elf64_Sym& symbol : records_in<Elf64_Sym>(cubin.section(".symtab"))) {
    if (symbol.st_size == 0 || symbol.st_shndx >= cubin.sections.size()) continue;
    const std::string_view section = cubin.sections[symbol.st_shndx].name,
                           name = name_at(names, symbol.st_name);
    const bool is_compilers = name.starts_with('$') || name.starts_with("__unnamed_") ||
                              name.starts_with("__cudart_") || name.starts_with("_ZTV");
    if ((section.starts_with(".nv.global") || section == ".nv.constant3") && !is_compilers)
      variables.push_back(name);
  }
  return variables;
}

}  // namespace coalesce
