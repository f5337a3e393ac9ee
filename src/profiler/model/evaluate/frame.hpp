#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/evaluate/lane_arithmetic.hpp"
#include "model/evaluate/path.hpp"
#include "model/evaluate/warp.hpp"

namespace coalesce::model {

// One call of one function by a warp. Branches are followed in frame_control.cpp, registers computed in
// frame_registers.cpp, and memory reached in frame_memory.cpp.
class Frame {
 public:
  explicit Frame(Warp& warp);  // the kernel itself

  // Returns the lanes that came back, with their memory.
  Path run(Path path);

 private:
  struct LoopState {
    std::uint64_t trips = 0;
    std::optional<Path> summary;  // of how the trips start, from the one on which the loop may have been left
  };

  Frame(const Frame& caller, const LinkedRoutine& callee, const ptx::Instruction& call);
  void place_variables();

  // These return the block to run next, or nothing if the path ended or joined the frontier.
  std::optional<std::uint32_t> run_block(std::uint32_t block);
  std::optional<std::uint32_t> branch(std::uint32_t block, const ptx::Instruction& instruction);
  void branch_by_table(std::uint32_t block, const ptx::Instruction& instruction);
  std::optional<std::uint32_t> repeat_loop(std::uint32_t loop);
  void send(std::uint32_t block, LaneMask lanes, const std::optional<Fork>& fork);
  void call(const ptx::Instruction& instruction);
  void give_up_on_call(const ptx::Instruction& instruction, std::string why);
  std::optional<Doubt> doubt() const;

  void execute(std::uint32_t step);
  void move(const ptx::Instruction& instruction);
  void compare(const ptx::Instruction& instruction, const Inputs& inputs);
  void use_lanes(const ptx::Instruction& instruction, const Inputs& inputs);
  const Value& read(const ptx::Operand& operand, Value& scratch);
  Value address_of_variable(const ptx::Operand& operand);
  bool matters(const ptx::Operand& operand) const {
    return operand.is_register() && routine_.slot_of[operand.index] != ptx::no_index;
  }
  void write(const ptx::Operand& operand, const Value& value);
  void write_all(const ptx::Instruction& instruction, const Value& value);

  void access_memory(std::uint32_t step);
  void access_own_memory(const ptx::Instruction& instruction, Value address);
  void record(std::uint32_t step, const Value& address, LaneMask lanes);
  void record_generic(std::uint32_t step, const Value& address);
  Value convert_address(const ptx::Instruction& instruction, Value address);
  Value test_space(const ptx::Instruction& instruction, const Value& address) const;

  Warp& warp_;
  Evaluation& evaluation_;
  const LinkedRoutine& linked_;
  const ptx::Routine& routine_;
  unsigned depth_ = 0;
  std::optional<Doubt> callers_doubt_;
  std::vector<std::uint64_t> addresses_;  // per variable
  std::uint64_t stack_begin_ = 0, stack_end_ = 0;

  Path path_;  // the one that is running
  Frontier frontier_;
  std::vector<LoopState> loops_;
  Value* temporaries_ = nullptr;
  std::array<Value, 4> scratch_;
};

}  // namespace coalesce::model
