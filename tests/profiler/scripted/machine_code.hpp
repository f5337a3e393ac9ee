#pragma once

#include <elf.h>

#include <string>
#include <vector>

#include "binary/machine_word.hpp"

// Just enough of a cubin for a scout to read.
namespace scripted {

// Words as nvcc makes them for sm_90.
constexpr coalesce::MachineWord polling_load{0x7981, 0x0c1f5900}, plain_load{0x7981, 0x0c1e1900},
    plain_store{0x7986, 0x0c101900}, volatile_store{0x7986, 0x0c115900}, nothing{0x7918},
    discard{0x798f, 0x05800100}, never_seen{0x7977}, warpgroup_arrive{0x79c5};

constexpr std::uint64_t poll_offset = 0x10, store_offset = 0x40, last_offset = 0x60;

// A load, a store, `extra`, and a second store that never runs.
inline std::string cubin_of(const std::string& kernel, coalesce::MachineWord extra,
                            coalesce::MachineWord load = polling_load) {
  const std::vector<coalesce::MachineWord> code{nothing,     load,  nothing,    nothing,
                                                plain_store, extra, plain_store};
  const std::string names_of_code = std::string(1, '\0') + ".text." + kernel + '\0';
  const std::string names = names_of_code + ".nv.constant0." + kernel + '\0';
  const auto bytes_of = [](const auto* first, std::size_t count) {
    return std::string(reinterpret_cast<const char*>(first), count * sizeof *first);
  };
  const std::string text = bytes_of(code.data(), code.size());
  constexpr std::size_t start = sizeof(Elf64_Ehdr) + 3 * sizeof(Elf64_Shdr);
  const Elf64_Ehdr header{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64},
                          .e_machine = EM_CUDA,
                          .e_shoff = sizeof(Elf64_Ehdr),
                          .e_flags = 90,
                          .e_shnum = 3};
  const std::array<Elf64_Shdr, 3> sections{
      {{.sh_type = SHT_STRTAB, .sh_offset = start + text.size(), .sh_size = names.size()},
       {.sh_name = 1, .sh_type = SHT_PROGBITS, .sh_offset = start, .sh_size = text.size()},
       {.sh_name = static_cast<Elf64_Word>(names_of_code.size()), .sh_type = SHT_NOBITS}}};
  return bytes_of(&header, 1) + bytes_of(sections.data(), sections.size()) + text + names;
}

}  // namespace scripted
