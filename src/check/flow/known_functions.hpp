// The functions of the C library and of CUDA whose effect on memory is known.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>

namespace check {

struct KnownFunction {
  enum class Role {
    returns_memory,
    sets_pointer,  // its first argument points to the pointer
    finds_alias,   // likewise, to the memory of its second argument
    releases,
    spans,   // it treats all bytes behind its first argument alike
    copies,  // from its second argument to its first
    prints,
  };
  Role role;
  unsigned size_argument = 0;
  std::uint64_t alignment = 0;  // of new memory
};

// What malloc and operator new give on every 64-bit platform.
inline constexpr std::uint64_t host_allocation_alignment = 16;

// Null for any other name.
const KnownFunction* known_function(llvm::StringRef name);

}  // namespace check
