#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

// NVIDIA's libraries are called through tables of pointers. So one build serves several CUDA releases,
// a library that is missing or too old is an error with a name, and tests can stand in for it.

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define COALESCE_QUOTED(name) #name
#define COALESCE_TABLE_MEMBER(name) decltype(&::name) name = nullptr;
// Quoted after expansion, since cuda.h turns most names into those of versioned symbols.
#define COALESCE_BIND_MEMBER(name) bind_entry_point(library, COALESCE_QUOTED(name), table.name);
// NOLINTEND(bugprone-macro-parentheses)

namespace coalesce {

// This machine cannot run the engine, so asking again would only waste time.
class EngineUnavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void* open_library(const std::string& file) {
  void* library = dlopen(file.c_str(), RTLD_NOW);
  if (library == nullptr) throw EngineUnavailable(dlerror());
  return library;
}

template <class Function>
void bind_entry_point(void* library, const char* symbol, Function*& pointer) {
  pointer = reinterpret_cast<Function*>(dlsym(library, symbol));
  if (pointer == nullptr) throw EngineUnavailable(dlerror());
}

}  // namespace coalesce
