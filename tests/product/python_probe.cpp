// What the collector reads of Python at a launch, for inputs/python_frames.py to call through ctypes.

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>

#include "collect/python/exit_gate.hpp"
#include "collect/python/python_stack.hpp"

namespace {

// The collector holds locks of its own at that time, and other threads wait for them with the GIL in hand.
std::mutex launching;

std::atomic<int> started_readers = 0;

}  // namespace

extern "C" bool find_python() { return coalesce::find_python(); }

extern "C" std::uint64_t call_key() {
  const std::lock_guard lock(launching);
  return coalesce::python_call_key();
}

// A line for each frame.
extern "C" const char* stack() {
  const std::lock_guard lock(launching);
  thread_local std::string text;
  text.clear();
  for (const coalesce::PythonFrame& frame : coalesce::python_stack()) {
    text += frame.file + '\t' + frame.function;
    for (const std::uint32_t number : {frame.line, frame.column, frame.end_column})
      text += '\t' + std::to_string(number);
    text += '\n';
  }
  return text.c_str();
}

// It never returns to Python, which would stop the thread at exit.
extern "C" [[noreturn]] void read_for_ever() {
  ++started_readers;
  for (;;) coalesce::python_stack();
}

// It stands for a reading whose thread is held up, and aborts if the interpreter ends meanwhile.
extern "C" void read_slowly(int (*is_running)()) {
  const coalesce::ReadingPass pass;
  ++started_readers;
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  if (!pass.is_granted() || is_running() == 0) std::abort();
}

extern "C" void wait_for_readers(int count) {
  while (started_readers < count) std::this_thread::yield();
}

// Like CUDA's own exit handler, this keeps the process alive after the interpreter has ended.
extern "C" int linger_at_exit() {
  return std::atexit([] { std::this_thread::sleep_for(std::chrono::milliseconds(250)); });
}
