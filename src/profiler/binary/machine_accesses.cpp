#include "binary/machine_accesses.hpp"

#include <array>
#include <cstdint>
#include <cstring>

#include "binary/elf_file.hpp"

namespace coalesce {
namespace {

// NVIDIA does not document the encoding. An opcode has a second form that takes a uniform register too.
enum class Opcode : std::uint16_t {
  load_global = 0x381,
  load_global_uniform = 0x981,
  load_generic_uniform = 0x980,
  load_global_256 = 0x97E,
  store_global = 0x386,
  store_global_uniform = 0x986,
  store_generic = 0x385,
  store_generic_uniform = 0x985,
  store_global_256 = 0x97F,
  load_shared = 0x984,
  store_shared = 0x388,
  store_shared_uniform = 0x988,
  load_local = 0x983,
  store_local = 0x387,
  store_local_uniform = 0x987,
};

struct EncodedInstruction {
  std::uint64_t low = 0, high = 0;

  Opcode opcode() const { return static_cast<Opcode>(low & 0xFFFU); }

  unsigned address_register() const { return low >> 24U & 0xFFU; }

  MemorySpace space() const {
    switch (opcode()) {
      case Opcode::load_shared:
      case Opcode::store_shared:
      case Opcode::store_shared_uniform: return MemorySpace::shared;
      case Opcode::load_local:
      case Opcode::store_local:
      case Opcode::store_local_uniform: return MemorySpace::local;
      default: return MemorySpace::global;
    }
  }

  // Bits 73 to 75 choose among U8, S8, U16, S16, 32, 64, 128 and U.128.
  unsigned access_bytes() const {
    constexpr std::array<unsigned, 8> bytes_of_size{1, 1, 2, 2, 4, 8, 16, 16};
    return bytes_of_size[high >> (73U - 64U) & 7U];
  }
};

}  // namespace

bool can_decode(Architecture architecture) { return architecture.number >= 75 && architecture.number <= 121; }

void count_machine_accesses(std::string_view text, AccessWidths& widths, MemorySpace space) {
  for (EncodedInstruction instruction; text.size() >= sizeof instruction;
       text.remove_prefix(sizeof instruction)) {
    std::memcpy(&instruction, text.data(), sizeof instruction);
    if (instruction.space() != space) continue;
    switch (instruction.opcode()) {
      case Opcode::load_shared:
      case Opcode::load_local:
      case Opcode::load_global:
      case Opcode::load_global_uniform:
      case Opcode::load_generic_uniform: ++widths.loads[instruction.access_bytes()]; break;
      case Opcode::store_shared:
      case Opcode::store_shared_uniform:
      case Opcode::store_local:
      case Opcode::store_local_uniform:
      case Opcode::store_global:
      case Opcode::store_global_uniform:
      case Opcode::store_generic:
      case Opcode::store_generic_uniform: ++widths.stores[instruction.access_bytes()]; break;
      case Opcode::load_global_256: ++widths.loads[32]; break;
      case Opcode::store_global_256: ++widths.stores[32]; break;
    }
  }
}

bool is_at_fixed_stack_offset(std::string_view code) {
  constexpr unsigned stack_pointer = 1;
  const auto instruction = read_at<EncodedInstruction>(code, 0, "an instruction");
  return instruction.space() == MemorySpace::local && instruction.address_register() == stack_pointer;
}

AccessKind local_access_kind(std::string_view code) {
  return read_at<EncodedInstruction>(code, 0, "an instruction").opcode() == Opcode::load_local
             ? AccessKind::load
             : AccessKind::store;
}

unsigned local_access_bytes(std::string_view code) {
  return read_at<EncodedInstruction>(code, 0, "an instruction").access_bytes();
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
