#pragma once

// As the interpreter ends, it frees the states, code and strings of the daemon threads that still run. The
// gate makes it wait for the threads that are reading their frames, and then keeps all others out.
namespace coalesce {

// Asks the interpreter to close the gate after the script's exit handlers. It takes the dynamic loader's
// lock. Returns false if the interpreter lacks a function for that.
bool install_exit_gate();

// While one that was granted lives, the calling thread's frames stay in memory.
class ReadingPass {
 public:
  ReadingPass();
  ~ReadingPass();
  ReadingPass(const ReadingPass&) = delete;
  ReadingPass& operator=(const ReadingPass&) = delete;

  bool is_granted() const { return is_granted_; }

 private:
  bool is_granted_ = false;
};

}  // namespace coalesce
