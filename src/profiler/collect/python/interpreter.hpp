#pragma once

#include <cstddef>
#include <optional>

#include "recording/launch.hpp"

namespace coalesce {

// A place in a Python function. The frame that runs it keeps the objects alive.
struct CodePlace {
  const char* code = nullptr;
  const char* file = nullptr;
  const char* function = nullptr;
  int first_line = 0;  // it tells apart most functions that get the memory of a dead one
  int offset = 0;      // in bytes of bytecode

  bool operator==(const CodePlace&) const = default;
};

// The CPython in this process. Only a thread itself changes its frames, and code objects and strings never
// change, so the calling thread can read these without the GIL. Nothing here counts a reference or allocates
// an object. The caller holds a ReadingPass.
class Interpreter {
 public:
  // Where the members lie, in bytes.
  struct Layout {
    std::size_t frames = 0;                    // in the thread's state
    std::optional<std::size_t> current_frame;  // in what that points to, if it is not the frame itself
    std::size_t previous = 0, code = 0, position = 0;    // in a frame
    std::size_t file = 0, function = 0, first_line = 0;  // in a code object
    std::size_t bytecode = 0;                            // likewise; 0 if the position is an index
    int bytes_per_index = 0;
    std::size_t type = sizeof(void*);        // in any object
    std::size_t copy_index = 0, copies = 0;  // without the GIL, a thread may run a copy of the bytecode
  };

  static bool is_loaded();
  static std::optional<Interpreter> find();  // none also for an unknown version

  const char* innermost_frame() const;  // null if there is none
  const char* caller_of(const char* frame) const;
  std::optional<CodePlace> place_of(const char* frame) const;  // none for the interpreter's own frames
  std::optional<PythonFrame> describe(const CodePlace& place) const;

 private:
  std::string text_of(const char* string) const;

  Layout layout_;
  const void* code_type_ = nullptr;
  const char* (*thread_state_)() = nullptr;
  int (*line_at_)(const char* code, int offset) = nullptr;
  int (*range_at_)(const char* code, int offset, int* line, int* column, int* end_line,
                   int* end_column) = nullptr;
  std::ptrdiff_t (*length_of_)(const char* string) = nullptr;
  char32_t (*character_at_)(const char* string, std::ptrdiff_t index) = nullptr;
};

}  // namespace coalesce
