#include "binary/elf_file.hpp"

#include <ar.h>
#include <elf.h>

#include <algorithm>
#include <charconv>
#include <string>

#include "recording/input_error.hpp"

namespace coalesce {
namespace {

// NVIDIA has other section types of its own, which occupy no space in the file.
bool has_bytes(const Elf64_Shdr& section) {
  constexpr Elf64_Word cuda_info = SHT_LOPROC, cuda_compat = SHT_LOPROC + 0x86;
  const Elf64_Word type = section.sh_type;
  return type == cuda_info || type == cuda_compat ||
         (type != SHT_NULL && type != SHT_NOBITS && type < SHT_LOOS);
}

}  // namespace

std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size, const char* what) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    throw InputError(std::string("truncated or damaged: ") + what + " ends past the file");
  return bytes.substr(offset, size);
}

std::string_view name_at(std::string_view names, std::size_t offset) {
  names.remove_prefix(std::min(offset, names.size()));
  return names.substr(0, names.find('\0'));
}

std::string_view ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find(sections, name, &ElfSection::name);
  return found != sections.end() ? found->bytes : "";
}

bool is_elf(std::string_view bytes) { return bytes.starts_with(ELFMAG); }

bool is_archive(std::string_view bytes) { return bytes.starts_with(ARMAG); }

ElfFile read_elf(std::string_view bytes) {
  const auto header = read_at<Elf64_Ehdr>(bytes, 0, "the ELF header");
  if (!is_elf(bytes) || header.e_ident[EI_CLASS] != ELFCLASS64) throw InputError("this is not 64-bit ELF");
  ElfFile file{.is_cubin = header.e_machine == EM_CUDA,
               .abi_version = header.e_ident[EI_ABIVERSION],
               .flags = header.e_flags};
  if (header.e_shoff == 0) return file;

  const auto entry_at = [&](std::uint64_t index) {
    return read_at<Elf64_Shdr>(bytes, header.e_shoff + index * sizeof(Elf64_Shdr), "the ELF section table");
  };
  // Numbers too large for the header stand in the first entry.
  const std::uint64_t count = header.e_shnum != 0 ? header.e_shnum : entry_at(0).sh_size;
  const auto name_table = entry_at(header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : entry_at(0).sh_link);
  const auto names = slice(bytes, name_table.sh_offset, name_table.sh_size, "the ELF name table");
  for (std::uint64_t index = 0; index < count; ++index) {
    const Elf64_Shdr entry = entry_at(index);
    file.sections.push_back(
        {name_at(names, entry.sh_name),
         has_bytes(entry) ? slice(bytes, entry.sh_offset, entry.sh_size, "an ELF section") : ""});
  }
  return file;
}

std::vector<std::string_view> archive_members(std::string_view bytes) {
  std::vector<std::string_view> members;
  for (std::uint64_t offset = SARMAG; offset < bytes.size();) {
    const auto header = slice(bytes, offset, sizeof(ar_hdr), "an archive member's header");
    const auto digits = header.substr(offsetof(ar_hdr, ar_size), sizeof ar_hdr::ar_size);
    std::uint64_t size = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), size).ec != std::errc{}) {
      throw InputError("truncated or damaged: an archive member has no size");
    }
    members.push_back(slice(bytes, offset + sizeof(ar_hdr), size, "an archive member"));
    offset += sizeof(ar_hdr) + size + size % 2;
  }
  return members;
}

}  // namespace coalesce
