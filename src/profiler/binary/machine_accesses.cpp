#include "binary/machine_accesses.hpp"

#include <cstdint>
#include <cstring>

#include "binary/elf_file.hpp"
#include "binary/machine_word.hpp"

namespace coalesce {
namespace {

MemorySpace space_of(Operation operation) {
  switch (operation) {
    case Operation::load_shared:
    case Operation::store_shared: return MemorySpace::shared;
    case Operation::load_local:
    case Operation::store_local: return MemorySpace::local;
    default: return MemorySpace::global;
  }
}

MachineWord first_word(std::string_view code) { return read_at<MachineWord>(code, 0, "an instruction"); }

}  // namespace

bool can_decode(Architecture architecture) { return has_known_encoding(architecture.number); }

void count_machine_accesses(std::string_view text, AccessWidths& widths, MemorySpace space) {
  for (MachineWord word; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    if (space_of(word.operation()) != space) continue;
    switch (word.operation()) {
      case Operation::load_shared:
      case Operation::load_local:
      case Operation::load_global:
      case Operation::load_generic: ++widths.loads[word.access_bytes()]; break;
      case Operation::store_shared:
      case Operation::store_local:
      case Operation::store_global:
      case Operation::store_generic: ++widths.stores[word.access_bytes()]; break;
      case Operation::load_global_256: ++widths.loads[32]; break;
      case Operation::store_global_256: ++widths.stores[32]; break;
      default: break;
    }
  }
}

bool is_at_fixed_stack_offset(std::string_view code) {
  constexpr unsigned stack_pointer = 1;
  const MachineWord word = first_word(code);
  return space_of(word.operation()) == MemorySpace::local && word.address_register() == stack_pointer;
}

AccessKind local_access_kind(std::string_view code) {
  return first_word(code).operation() == Operation::load_local ? AccessKind::load : AccessKind::store;
}

unsigned local_access_bytes(std::string_view code) { return first_word(code).access_bytes(); }

std::set<std::uint64_t> spill_offsets(std::string_view info) {
  struct Attribute {
    std::uint8_t format, name;
    std::uint16_t size;  // of what follows, in the sized format; in the others, the value itself
  };
  struct Annotation {
    std::uint32_t kind, offset;
  };
  constexpr std::uint8_t sized_format = 4, annotations = 0x55;
  constexpr std::uint32_t spill_or_refill = 1;
  std::set<std::uint64_t> offsets;
  for (std::size_t at = 0; at < info.size();) {
    const auto attribute = read_at<Attribute>(info, at, "a kernel's attribute");
    const std::size_t end = at + sizeof attribute + (attribute.format == sized_format ? attribute.size : 0);
    for (at += sizeof attribute; attribute.name == annotations && at + sizeof(Annotation) <= end;
         at += sizeof(Annotation)) {
      const auto annotation = read_at<Annotation>(info, at, "an annotation");
      if (annotation.kind != spill_or_refill) break;  // other kinds have other sizes
      offsets.insert(annotation.offset);
    }
    at = end;
  }
  return offsets;
}

}  // namespace coalesce
