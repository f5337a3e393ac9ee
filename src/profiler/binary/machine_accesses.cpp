#include "binary/machine_accesses.hpp"

#include <array>
#include <cstdint>
#include <cstring>

namespace coalesce {

bool can_decode(Architecture architecture) { return architecture.number >= 75 && architecture.number <= 121; }

// An instruction is 128 bits: the opcode in bits 0 to 11, and an access's size in bits 73 to 75.
void count_machine_accesses(std::string_view text, AccessWidths& widths) {
  constexpr std::array<unsigned, 8> bytes_of_size{1, 1, 2, 2, 4, 8, 16, 16};
  std::array<std::uint64_t, 2> words{};
  for (; text.size() >= sizeof words; text.remove_prefix(sizeof words)) {
    std::memcpy(words.data(), text.data(), sizeof words);
    const unsigned width = bytes_of_size[words[1] >> 9U & 7U];
    switch (words[0] & 0xFFFU) {
      case 0x381:  // LDG
      case 0x981:
      case 0x980:  // LD
        ++widths.loads[width];
        break;
      case 0x386:  // STG
      case 0x986:
      case 0x385:  // ST
      case 0x985: ++widths.stores[width]; break;
      case 0x97E: ++widths.loads[32]; break;   // LDG.256
      case 0x97F: ++widths.stores[32]; break;  // STG.256
      default: break;
    }
  }
}

}  // namespace coalesce
