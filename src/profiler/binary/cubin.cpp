#include "binary/cubin.hpp"

#include <elf.h>

namespace coalesce {

// CUDA 12.8's cubin ABI (version 8) moved the architecture from the flags' first byte to their second, and
// the `a` from a flag into a record of .nv.compat.
common::Architecture architecture_of_cubin(const ElfFile& cubin) {
  using Scope = common::Architecture::Scope;
  constexpr std::uint32_t old_exact_flag = 0x800, exact_flag = 0x8;
  constexpr std::string_view exact_record("\x02\x09\x01\x00", 4);
  const bool is_old = cubin.abi_version < 8;
  const bool is_exact = (cubin.flags & (is_old ? old_exact_flag : exact_flag)) != 0 ||
                        cubin.section(".nv.compat").starts_with(exact_record);
  return {(is_old ? cubin.flags : cubin.flags >> 8U) & 0xFFU, is_exact ? Scope::exact : Scope::portable};
}

std::map<std::uint64_t, Cubin::CodeAddress> Cubin::relocations(const std::string& name) const {
  const std::string_view symbols = section(".symtab");
  std::map<std::uint64_t, CodeAddress> addresses;
  const auto add = [&](std::uint64_t offset, std::uint64_t info, std::uint64_t addend) {
    const auto symbol = read_at<Elf64_Sym>(symbols, ELF64_R_SYM(info) * sizeof(Elf64_Sym), "a symbol");
    addresses[offset] = {symbol.st_shndx, symbol.st_value + addend};
  };
  const std::string_view with_addends = section(".rela" + name);
  for (std::size_t at = 0; at < with_addends.size(); at += sizeof(Elf64_Rela)) {
    const auto entry = read_at<Elf64_Rela>(with_addends, at, "a relocation");
    add(entry.r_offset, entry.r_info, static_cast<std::uint64_t>(entry.r_addend));
  }
  const std::string_view plain = section(".rel" + name);
  for (std::size_t at = 0; at < plain.size(); at += sizeof(Elf64_Rel)) {
    const auto entry = read_at<Elf64_Rel>(plain, at, "a relocation");
    add(entry.r_offset, entry.r_info, 0);
  }
  return addresses;
}

// -lineinfo also writes debug sections, but only -G describes registers.
bool Cubin::is_debug_build() const { return !section(".nv_debug_info_reg_sass").empty(); }

}  // namespace coalesce
