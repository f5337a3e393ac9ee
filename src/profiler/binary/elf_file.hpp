#pragma once

#include <cstdint>
#include <cstring>
#include <ranges>
#include <string_view>
#include <vector>

// The collectors read ELF too, inside programs that may have a libelf of their own, so this uses none.
// Everything here returns views into `bytes`, and throws InputError if it is damaged.
namespace coalesce {

struct ElfSection {
  std::string_view name;
  std::string_view bytes;  // empty if it takes no space in the file
};

// A host program or a cubin.
struct ElfFile {
  bool is_cubin = false;
  std::uint8_t abi_version = 0;
  std::uint32_t flags = 0;
  std::vector<ElfSection> sections;  // by their index

  std::string_view section(std::string_view name) const;  // empty if there is none
};

bool is_elf(std::string_view bytes);
bool is_archive(std::string_view bytes);

ElfFile read_elf(std::string_view bytes);
std::vector<std::string_view> archive_members(std::string_view bytes);

// `what` names the part in the error.
std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size, const char* what);

template <class T>
T read_at(std::string_view bytes, std::uint64_t offset, const char* what) {
  T value;
  slice(bytes, offset, sizeof value, what).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

// The whole records of a table, such as symbols or instructions. Each is read when it is reached, since the
// collectors walk all the code that a program loads.
template <class T>
auto records_in(std::string_view table) {
  return std::views::iota(std::size_t{0}, table.size() / sizeof(T)) |
         std::views::transform([table](std::size_t index) {
           T record;
           std::memcpy(&record, table.data() + index * sizeof record, sizeof record);
           return record;
         });
}

// The name that starts at `offset` in a table of names.
std::string_view name_at(std::string_view names, std::size_t offset);

}  // namespace coalesce
