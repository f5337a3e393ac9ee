#pragma once

#include <aligned/detail/standard.hpp>

#if !defined(__CUDACC_RTC__)
#include <cstdio>
#include <stdexcept>
#include <string>
#endif

namespace aligned {

#if !defined(__CUDACC_RTC__)
class alignment_error : public std::invalid_argument {
 public:
  alignment_error(std::size_t needed, std::size_t excess)
      : std::invalid_argument("aligned: the type needs an address that is a multiple of " +
                              std::to_string(needed) + ", and this one is " + std::to_string(excess) +
                              " bytes past one") {}
};
#endif

// Whether a T may live at this address.
template <class T>
ALIGNED_HOST_DEVICE inline bool is_aligned_for(const volatile void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer) % alignof(T) == 0;
}

// reinterpret_cast<To*>, keeping const. On a misaligned address it throws alignment_error on the host; on the
// device it prints the cause and stops the kernel.
template <class To, class From>
ALIGNED_HOST_DEVICE inline typename std::conditional<std::is_const<From>::value, const To, To>::type*
pointer_cast(From* pointer) {
  const auto excess = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(pointer) % alignof(To));
  if (excess != 0) {
#if defined(__CUDA_ARCH__)
    printf("aligned: the type needs an address that is a multiple of %u, and this one is %u bytes past one\n",
           static_cast<unsigned>(alignof(To)), excess);
    __trap();
#else
    throw alignment_error(alignof(To), excess);
#endif
  }
  return reinterpret_cast<typename std::conditional<std::is_const<From>::value, const To, To>::type*>(
      pointer);
}

}  // namespace aligned
