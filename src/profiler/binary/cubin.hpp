#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace coalesce {

// A view of a GPU ELF image. The collectors use it too, which is why it does not need libelf.
class Cubin {
 public:
  struct Section {
    std::string_view name;
    std::string_view data;
  };

  // An address in a code section.
  struct CodeAddress {
    std::size_t section = 0;
    std::uint64_t offset = 0;
  };

  // Throws InputError if `image`, which must outlive this, is not a whole 64-bit ELF file.
  explicit Cubin(std::string_view image);

  unsigned architecture() const { return architecture_; }
  const std::vector<Section>& sections() const { return sections_; }
  std::string_view section(std::string_view name) const;  // empty if there is none

  // The addresses that a section's relocations stand for, by their offset in it.
  std::map<std::uint64_t, CodeAddress> relocations(const std::string& name) const;

  bool is_debug_build() const;  // -G

 private:
  std::vector<Section> sections_;
  unsigned architecture_ = 0;
};

constexpr std::string_view code_section_prefix = ".text.";

}  // namespace coalesce
