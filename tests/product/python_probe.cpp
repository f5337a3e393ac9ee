// What the collector reads of Python at a launch, for inputs/python_frames.py to call through ctypes.

#include <mutex>
#include <string>

#include "collect/python/python_stack.hpp"

namespace {

// The collector holds locks of its own at that time, and other threads wait for them with the GIL in hand.
std::mutex launching;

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
