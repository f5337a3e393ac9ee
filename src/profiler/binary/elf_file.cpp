#include "binary/elf_file.hpp"

#include <ar.h>
#include <fmt/format.h>
#include <gelf.h>

#include <charconv>
#include <memory>

#include "recording/input_error.hpp"

namespace coalesce {
namespace {

using ElfHandle = std::unique_ptr<Elf, decltype(&elf_end)>;

constexpr GElf_Word cuda_compat_section = SHT_LOPROC + 0x86;

[[noreturn]] void refuse(std::string_view what) {
  throw InputError(fmt::format("truncated or damaged: {}", what));
}

std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size, const char* what) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    refuse(fmt::format("{} ends past the file", what));
  return bytes.substr(offset, size);
}

GElf_Shdr header_of(Elf_Scn* section) {
  GElf_Shdr header;
  if (gelf_getshdr(section, &header) == nullptr) refuse("an ELF section header is unreadable");
  return header;
}

}  // namespace

bool is_elf(std::string_view bytes) { return bytes.starts_with(ELFMAG); }

bool is_archive(std::string_view bytes) { return bytes.starts_with(ARMAG); }

ElfFile read_elf(std::string_view bytes) {
  elf_version(EV_CURRENT);
  // libelf writes to the image only when asked to update it.
  const ElfHandle elf(elf_memory(const_cast<char*>(bytes.data()), bytes.size()), elf_end);
  GElf_Ehdr header;
  if (!elf || gelf_getehdr(elf.get(), &header) == nullptr) refuse("the ELF header is unreadable");
  slice(bytes, header.e_shoff, std::uint64_t{header.e_shnum} * header.e_shentsize, "the ELF section table");

  ElfFile file{.is_cubin = header.e_machine == EM_CUDA,
               .abi_version = header.e_ident[EI_ABIVERSION],
               .flags = header.e_flags};
  if (header.e_shoff == 0) return file;
  std::size_t names_index = 0;
  if (elf_getshdrstrndx(elf.get(), &names_index) != 0) refuse("the ELF section names are missing");
  const GElf_Shdr names_header = header_of(elf_getscn(elf.get(), names_index));
  const auto names = slice(bytes, names_header.sh_offset, names_header.sh_size, "the ELF name table");

  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    const GElf_Shdr entry = header_of(section);
    const bool has_bytes = entry.sh_type == SHT_PROGBITS || entry.sh_type == cuda_compat_section;
    if (!has_bytes || entry.sh_name >= names.size()) continue;
    const auto name = names.substr(entry.sh_name);
    file.sections.push_back(
        {name.substr(0, name.find('\0')), slice(bytes, entry.sh_offset, entry.sh_size, "an ELF section")});
  }
  return file;
}

// libelf's own walk shortens a truncated member without a word.
std::vector<std::string_view> archive_members(std::string_view bytes) {
  std::vector<std::string_view> members;
  for (std::uint64_t offset = SARMAG; offset < bytes.size();) {
    const auto header = slice(bytes, offset, sizeof(ar_hdr), "an archive member's header");
    const auto digits = header.substr(offsetof(ar_hdr, ar_size), sizeof ar_hdr::ar_size);
    std::uint64_t size = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), size).ec != std::errc{}) {
      refuse("an archive member has no size");
    }
    members.push_back(slice(bytes, offset + sizeof(ar_hdr), size, "an archive member"));
    offset += sizeof(ar_hdr) + size + size % 2;
  }
  return members;
}

}  // namespace coalesce
