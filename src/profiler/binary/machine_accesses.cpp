#include "binary/machine_accesses.hpp"

#include "binary/elf_file.hpp"
#include "binary/machine_word.hpp"

namespace coalesce {

bool can_decode(Architecture architecture) { return has_known_encoding(architecture.number); }

void count_machine_accesses(std::string_view text, AccessWidths& widths, MemorySpace space) {
  using enum Operation;
  for (const MachineWord& word : records_in<MachineWord>(text)) {
    const MemorySpace reached = word.is_one_of({load_shared, store_shared}) ? MemorySpace::shared
                                : word.is_one_of({load_local, store_local}) ? MemorySpace::local
                                                                            : MemorySpace::global;
    if (reached != space) continue;
    const unsigned bytes = word.is_one_of({load_global_256, store_global_256}) ? 32 : word.access_bytes();
    if (word.is_one_of({load_shared, load_local, load_global, load_generic, load_global_256}))
      ++widths.loads[bytes];
    if (word.is_one_of({store_shared, store_local, store_global, store_generic, store_global_256}))
      ++widths.stores[bytes];
  }
}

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
