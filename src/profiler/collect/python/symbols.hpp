#pragma once

#include <dlfcn.h>

namespace coalesce {

// The collector is not linked to Python, so it looks up the interpreter's symbols in the process.
template <class Pointer>
bool find_in_python(Pointer& pointer, const char* name) {
  pointer = reinterpret_cast<Pointer>(dlsym(RTLD_DEFAULT, name));
  return pointer != nullptr;
}

}  // namespace coalesce
