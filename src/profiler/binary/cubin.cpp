#include "binary/cubin.hpp"

#include <elf.h>

#include <algorithm>

#include "recording/input_error.hpp"

namespace coalesce {
namespace {

std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) throw InputError("the cubin is cut short");
  return bytes.substr(offset, size);
}

template <class T>
T read_at(std::string_view bytes, std::uint64_t offset) {
  T value;
  slice(bytes, offset, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

}  // namespace

Cubin::Cubin(std::string_view image) {
  if (!image.starts_with(ELFMAG "\2")) throw InputError("not a 64-bit ELF image");
  const auto header = read_at<Elf64_Ehdr>(image, 0);
  // From ABI version 8 the architecture sits one byte higher.
  architecture_ = (header.e_ident[EI_ABIVERSION] >= 8 ? header.e_flags >> 8U : header.e_flags) & 0xffU;

  const auto section_header = [&](std::uint64_t index) {
    return read_at<Elf64_Shdr>(image, header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  const std::uint64_t count = header.e_shnum != 0 ? header.e_shnum : section_header(0).sh_size;
  const auto name_table =
      section_header(header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : section_header(0).sh_link);
  const std::string_view names = slice(image, name_table.sh_offset, name_table.sh_size);
  for (std::uint64_t i = 0; i < count; ++i) {
    const Elf64_Shdr entry = section_header(i);
    const std::string_view name = names.substr(std::min<std::size_t>(entry.sh_name, names.size()));
    // NVIDIA has section types of its own that occupy no space in the file.
    const bool has_data =
        entry.sh_type != SHT_NULL && entry.sh_type != SHT_NOBITS && entry.sh_type < SHT_LOOS;
    sections_.push_back(
        {name.substr(0, name.find('\0')), has_data ? slice(image, entry.sh_offset, entry.sh_size) : ""});
  }
}

std::string_view Cubin::section(std::string_view name) const {
  for (const Section& candidate : sections_) {
    if (candidate.name == name) return candidate.data;
  }
  return {};
}

std::map<std::uint64_t, Cubin::CodeAddress> Cubin::relocations(const std::string& name) const {
  const std::string_view symbols = section(".symtab");
  std::map<std::uint64_t, CodeAddress> addresses;
  const auto add = [&](std::uint64_t offset, std::uint64_t info, std::uint64_t addend) {
    const auto symbol = read_at<Elf64_Sym>(symbols, ELF64_R_SYM(info) * sizeof(Elf64_Sym));
    addresses[offset] = {symbol.st_shndx, symbol.st_value + addend};
  };
  const std::string_view with_addends = section(".rela" + name);
  for (std::size_t at = 0; at < with_addends.size(); at += sizeof(Elf64_Rela)) {
    const auto entry = read_at<Elf64_Rela>(with_addends, at);
    add(entry.r_offset, entry.r_info, static_cast<std::uint64_t>(entry.r_addend));
  }
  const std::string_view plain = section(".rel" + name);
  for (std::size_t at = 0; at < plain.size(); at += sizeof(Elf64_Rel)) {
    const auto entry = read_at<Elf64_Rel>(plain, at);
    add(entry.r_offset, entry.r_info, 0);
  }
  return addresses;
}

// -lineinfo also writes debug sections, but only -G describes registers.
bool Cubin::is_debug_build() const { return !section(".nv_debug_info_reg_sass").empty(); }

}  // namespace coalesce
