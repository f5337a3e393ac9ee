#pragma once

#include "binary/elf_file.hpp"
#include "common/architecture.hpp"

namespace coalesce {

constexpr std::string_view code_section_prefix = ".text.";

// A view of a GPU ELF image.
struct Cubin : ElfFile {
  // Throws InputError if `image`, which must outlive this, is not a whole 64-bit ELF file.
  explicit Cubin(std::string_view image) : ElfFile(read_elf(image)) {}

  common::Architecture architecture() const;
  bool is_debug_build() const;  // -G
};

}  // namespace coalesce
