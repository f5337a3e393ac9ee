#include "check/flow/known_functions.hpp"

#include <map>

namespace check {

const KnownFunction* known_function(llvm::StringRef name) {
  using enum KnownFunction::Role;
  constexpr std::uint64_t host = host_allocation_alignment, cuda = 256;
  static const std::map<llvm::StringRef, KnownFunction> functions{
      {"malloc", {returns_memory, 0, host}},
      {"calloc", {returns_memory, 0, host}},
      {"realloc", {returns_memory, 1, host}},
      {"aligned_alloc", {returns_memory, 1, host}},
      {"memalign", {returns_memory, 1, host}},
      {"posix_memalign", {sets_pointer, 2, host}},
      {"cudaMalloc", {sets_pointer, 1, cuda}},
      {"cudaMallocAsync", {sets_pointer, 1, cuda}},
      {"cudaMallocFromPoolAsync", {sets_pointer, 1, cuda}},
      {"cudaMallocManaged", {sets_pointer, 1, cuda}},
      {"cudaMallocHost", {sets_pointer, 1, cuda}},
      {"cudaHostAlloc", {sets_pointer, 1, cuda}},
      {"cudaMallocPitch", {sets_pointer, 2, cuda}},
      {"cudaHostGetDevicePointer", {finds_alias}},
      {"cudaGetSymbolAddress", {finds_alias}},
      {"free", {releases}},
      {"cudaFree", {releases}},
      {"cudaFreeAsync", {releases}},
      {"cudaFreeHost", {releases}},
      {"cudaHostUnregister", {releases}},
      {"memset", {spans, 2}},
      {"cudaMemset", {spans, 2}},
      {"cudaMemsetAsync", {spans, 2}},
      {"cudaMemAdvise", {spans, 1}},
      {"cudaMemPrefetchAsync", {spans, 1}},
      {"cudaHostRegister", {spans, 1}},
      {"memcpy", {copies, 2}},
      {"memmove", {copies, 2}},
      {"cudaMemcpy", {copies, 2}},
      {"cudaMemcpyAsync", {copies, 2}},
      {"cudaMemcpyToSymbol", {copies, 2}},
      {"cudaMemcpyToSymbolAsync", {copies, 2}},
      {"cudaMemcpyFromSymbol", {copies, 2}},
      {"cudaMemcpyFromSymbolAsync", {copies, 2}},
      {"printf", {prints}},
      {"fprintf", {prints}}};
  const auto found = functions.find(name);
  return found == functions.end() ? nullptr : &found->second;
}

}  // namespace check
