#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace coalesce {

struct ElfSection {
  std::string_view name;
  std::string_view bytes;
};

// A view of an ELF image: a host program or a cubin.
struct ElfFile {
  bool is_cubin = false;
  std::uint8_t abi_version = 0;
  std::uint32_t flags = 0;
  std::vector<ElfSection> sections;
};

bool is_elf(std::string_view bytes);
bool is_archive(std::string_view bytes);

// These return views into `bytes`, and throw InputError if it is damaged.
ElfFile read_elf(std::string_view bytes);
std::vector<std::string_view> archive_members(std::string_view bytes);

}  // namespace coalesce
