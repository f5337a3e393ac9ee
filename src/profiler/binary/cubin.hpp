#pragma once

#include <map>
#include <string>

#include "binary/elf_file.hpp"
#include "common/architecture.hpp"

namespace coalesce {

constexpr std::string_view code_section_prefix = ".text.";

common::Architecture architecture_of_cubin(const ElfFile& cubin);

// A view of a GPU ELF image.
class Cubin {
 public:
  // An address in a code section.
  struct CodeAddress {
    std::size_t section = 0;
    std::uint64_t offset = 0;
  };

  // Throws InputError if `image`, which must outlive this, is not a whole 64-bit ELF file.
  explicit Cubin(std::string_view image) : elf_(read_elf(image)) {}

  unsigned architecture() const { return architecture_of_cubin(elf_).number; }
  const std::vector<ElfSection>& sections() const { return elf_.sections; }
  std::string_view section(std::string_view name) const { return elf_.section(name); }

  // The addresses that a section's relocations stand for, by their offset in it.
  std::map<std::uint64_t, CodeAddress> relocations(const std::string& name) const;

  bool is_debug_build() const;  // -G

 private:
  ElfFile elf_;
};

}  // namespace coalesce
