#include "binary/dwarf_file.hpp"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <string_view>

namespace coalesce {
namespace {

// Relocating writes to the mapping, which must not reach the file.
constexpr Elf_Cmd private_mapping = ELF_C_READ_MMAP_PRIVATE;

// Other kinds of relocation only place variables and code.
std::size_t bytes_of_offset(std::uint64_t relocation) {
  if (relocation == R_X86_64_32 || relocation == R_AARCH64_ABS32) return 4;
  return relocation == R_X86_64_64 || relocation == R_AARCH64_ABS64 ? 8 : 0;
}

// Null for any other section.
Elf_Data* debug_section(Elf* elf, std::size_t index) {
  Elf_Scn* const section = elf_getscn(elf, index);
  GElf_Shdr header;
  std::size_t names = 0;
  if (gelf_getshdr(section, &header) == nullptr || elf_getshdrstrndx(elf, &names) != 0) return nullptr;
  const char* const name = elf_strptr(elf, names, header.sh_name);
  if (name == nullptr || !std::string_view(name).starts_with(".debug_")) return nullptr;
  if ((header.sh_flags & SHF_COMPRESSED) != 0 && elf_compress(section, 0, 0) < 0) return nullptr;
  return elf_rawdata(section, nullptr);
}

void apply(Elf_Data* relocations, Elf_Data* symbols, Elf_Data& target) {
  GElf_Rela entry;
  for (int i = 0; gelf_getrela(relocations, i, &entry) != nullptr; ++i) {
    const std::size_t bytes = bytes_of_offset(GELF_R_TYPE(entry.r_info));
    GElf_Sym symbol;
    if (entry.r_offset > target.d_size || bytes > target.d_size - entry.r_offset ||
        gelf_getsym(symbols, static_cast<int>(GELF_R_SYM(entry.r_info)), &symbol) == nullptr)
      continue;
    const std::uint64_t value = symbol.st_value + static_cast<std::uint64_t>(entry.r_addend);
    std::memcpy(static_cast<char*>(target.d_buf) + entry.r_offset, &value, bytes);
  }
}

// An object leaves the offsets of its names and files to the linker. libdwfl would fill them in, but a static
// link of it needs the bzip2 and xz libraries too.
void relocate_debug_sections(Elf* elf) {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_RELA) continue;
    if (Elf_Data* target = debug_section(elf, header.sh_info); target != nullptr && target->d_buf != nullptr)
      apply(elf_getdata(section, nullptr), elf_getdata(elf_getscn(elf, header.sh_link), nullptr), *target);
  }
}

}  // namespace

DwarfFile::DwarfFile(const std::filesystem::path& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  elf_version(EV_CURRENT);
  Elf* const file = descriptor_ < 0 ? nullptr : elf_begin(descriptor_, private_mapping, nullptr);
  if (file == nullptr) return;
  add(file);
  if (elf_kind(file) != ELF_K_AR) return;
  for (Elf_Cmd command = private_mapping; Elf* const member = elf_begin(descriptor_, command, file);) {
    add(member);
    command = elf_next(member);
  }
}

DwarfFile::~DwarfFile() {
  for (Dwarf* part : parts_) dwarf_end(part);
  for (; !images_.empty(); images_.pop_back()) elf_end(images_.back());
  if (descriptor_ >= 0) close(descriptor_);
}

void DwarfFile::add(Elf* elf) {
  images_.push_back(elf);
  GElf_Ehdr header;
  if (gelf_getehdr(elf, &header) == nullptr) return;
  if (header.e_type == ET_REL) {
    if (header.e_machine != EM_X86_64 && header.e_machine != EM_AARCH64) return;
    relocate_debug_sections(elf);
  }
  if (Dwarf* dwarf = dwarf_begin_elf(elf, DWARF_C_READ, nullptr)) parts_.push_back(dwarf);
}

}  // namespace coalesce
