// flags: --target=x86_64-pc-windows-msvc -D_ENABLE_EXTENDED_ALIGNED_STORAGE
#include <type_traits>

std::aligned_storage<64, 32>::type buffer;

#if defined(__GNUC__)
struct __attribute__((aligned(16))) Wide { int a; };
#endif
