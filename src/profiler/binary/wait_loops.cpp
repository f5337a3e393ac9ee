#include "binary/wait_loops.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace coalesce {
namespace {

// The encodings are undocumented. The tests check them against what nvcc emits for each architecture.
struct MachineInstruction {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  // The bits above these nine only choose the form of the operands.
  unsigned opcode() const { return low & 0x1ffU; }
  unsigned memory_order() const { return high >> 13U & 15U; }
};

constexpr std::size_t instruction_bytes = 16;
constexpr std::size_t longest_wait_loop = 24;
constexpr unsigned branch = 0x147;

MachineInstruction decode(std::string_view code, std::size_t index) {
  MachineInstruction instruction;
  std::memcpy(&instruction, code.data() + index * instruction_bytes, instruction_bytes);
  return instruction;
}

// How many instructions the loop that this branch closes has; 0 for a branch forwards.
std::size_t loop_length(const MachineInstruction& instruction, unsigned architecture) {
  std::int64_t bytes = static_cast<std::int32_t>(instruction.low >> 32U) & ~3;
  if (architecture >= 90) bytes = bytes * 256 + static_cast<std::int64_t>(instruction.low >> 16U & 0xffU) * 4;
  return bytes < 0 ? static_cast<std::size_t>(-bytes) / instruction_bytes : 0;
}

// A loop that stores, counts or steps an address is doing work, or gives up by itself.
bool makes_progress(const MachineInstruction& instruction, unsigned architecture) {
  // IADD on the newest GPUs; before them, a half-precision instruction that serves to load constants.
  if (instruction.opcode() == 0x035) return architecture >= 120;
  constexpr unsigned opcodes[] = {0x185, 0x186, 0x010, 0x011, 0x025, 0x036, 0x090, 0x097};
  return std::ranges::count(opcodes, instruction.opcode()) != 0;
}

WaitScope polled_scope(const MachineInstruction& instruction, unsigned architecture) {
  const unsigned opcode = instruction.opcode();
  const bool reads = opcode == 0x180 || opcode == 0x181 || opcode == 0x18a || opcode == 0x1a8;
  const bool compares_and_swaps = opcode == 0x18b || opcode == 0x1a9;
  const unsigned order = instruction.memory_order();
  if ((reads || compares_and_swaps) && order == (architecture >= 80 ? 10 : 11)) return WaitScope::system;
  // A compare-and-swap loop within the device is how atomics and locks are built; it ends unaided.
  return reads && order == (architecture >= 80 ? 7 : 10) ? WaitScope::device : WaitScope::none;
}

}  // namespace

WaitScope find_wait_loop(std::string_view code, unsigned architecture) {
  WaitScope widest = WaitScope::none;
  for (std::size_t end = 0; end < code.size() / instruction_bytes; ++end) {
    if (decode(code, end).opcode() != branch) continue;
    const std::size_t length = loop_length(decode(code, end), architecture);
    if (length == 0 || length > longest_wait_loop || length > end + 1) continue;
    WaitScope scope = WaitScope::none;
    bool progress = false;
    for (std::size_t i = end + 1 - length; i < end; ++i) {
      scope = std::max(scope, polled_scope(decode(code, i), architecture));
      progress = progress || makes_progress(decode(code, i), architecture);
    }
    if (!progress) widest = std::max(widest, scope);
  }
  return widest;
}

}  // namespace coalesce
