#pragma once

// Compares a type's layout in every target of a build. nvcc shows the host pass only its last target, so each
// device pass leaves a mark in its code, which the program reads as it loads. That takes no GPU or driver.

#include <aligned/detail/layout_facts.hpp>
#include <aligned/detail/layout_marks.hpp>

#include <cstdio>
#include <cstdlib>

#if defined(_WIN32)
// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name for the start of this program or DLL
extern "C" struct _IMAGE_DOS_HEADER __ImageBase;
#else
// nvcc defines it at the end of each file's host code.
extern "C" const unsigned long long fatbinData[];
#endif

namespace aligned::detail {

// Tells one assertion's marks from another's.
constexpr std::uint64_t key_of(std::string_view place, std::uint64_t line) {
  std::uint64_t hash = line;
  for (const char letter : place) hash = mix(hash, static_cast<unsigned char>(letter));
  return hash;
}

// The mark is this function's name, which both PTX and machine code keep.
template <unsigned long long Key, unsigned long long Target, unsigned long long Fingerprint>
__noinline__ __device__ void aligned_layout_mark() {
  asm volatile("");
}

template <std::uint64_t Key, class T>
__global__ void leave_layout_mark() {
#if defined(__CUDA_ARCH__)
  aligned_layout_mark<Key, __CUDA_ARCH__, fingerprint_constant<T>::value>();
#endif
}

#if defined(_WIN32)
inline layout_marks& marks_here() {
  static layout_marks marks(fatbins_of_module(&__ImageBase));
  return marks;
}
#else
static inline layout_marks& marks_here() {
  static layout_marks marks(fatbin_at(fatbinData));
  return marks;
}
#endif

// Static, because each file has targets of its own. The list gives sm_90 and sm_90a as one.
template <std::uint64_t Key, class T>
static bool compare_targets(const char* type) {
  static_cast<void>(&leave_layout_mark<Key, T>);
  const std::vector<unsigned> targets{__CUDA_ARCH_LIST__};
  if (targets.size() == 1 && marks_here().uncompressed_images() < 2) return true;
  for (const unsigned target : targets) {
    const std::vector<std::uint64_t> found = marks_here().fingerprints(Key, target);
    if (found.empty() && targets.size() > 1) {
      std::fprintf(stderr,
                   "aligned: the layout of %s was not compared for compute_%u, whose code cannot be read. "
                   "Compile with --no-compress, and without -dlto\n",
                   type, target / 10);
    }
    for (const std::uint64_t each : found) {
      if (each == fingerprint_constant<T>::value) continue;
      std::fprintf(stderr,
                   "aligned: %s has one layout on the host and another for compute_%u. Declare its fields "
                   "without testing __CUDA_ARCH__\n",
                   type, target / 10);
      std::abort();
    }
  }
  return true;
}

}  // namespace aligned::detail
