#include "binary/machine_accesses.hpp"

#include <array>
#include <cstdint>
#include <cstring>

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
};

struct EncodedInstruction {
  std::uint64_t low = 0, high = 0;

  Opcode opcode() const { return static_cast<Opcode>(low & 0xFFFU); }

  // Bits 73 to 75 choose among U8, S8, U16, S16, 32, 64, 128 and U.128.
  unsigned access_bytes() const {
    constexpr std::array<unsigned, 8> bytes_of_size{1, 1, 2, 2, 4, 8, 16, 16};
    return bytes_of_size[high >> (73U - 64U) & 7U];
  }
};

}  // namespace

bool can_decode(Architecture architecture) { return architecture.number >= 75 && architecture.number <= 121; }

void count_machine_accesses(std::string_view text, AccessWidths& widths) {
  for (EncodedInstruction instruction; text.size() >= sizeof instruction;
       text.remove_prefix(sizeof instruction)) {
    std::memcpy(&instruction, text.data(), sizeof instruction);
    switch (instruction.opcode()) {
      case Opcode::load_global:
      case Opcode::load_global_uniform:
      case Opcode::load_generic_uniform: ++widths.loads[instruction.access_bytes()]; break;
      case Opcode::store_global:
      case Opcode::store_global_uniform:
      case Opcode::store_generic:
      case Opcode::store_generic_uniform: ++widths.stores[instruction.access_bytes()]; break;
      case Opcode::load_global_256: ++widths.loads[32]; break;
      case Opcode::store_global_256: ++widths.stores[32]; break;
    }
  }
}

}  // namespace coalesce
