// flags: -std=c++17 -arch=sm_80 --target=x86_64-pc-windows-msvc -fms-compatibility-version=19.44
// long has 4 bytes on Windows, MSVC's library refuses a std::aligned_storage above 8, and MSVC has no __attribute__.
#include <cstdint>
#include <type_traits>

template <class T>
__device__ void move_pack(T* to, const T* from) {
  typedef typename std::aligned_storage<4 * sizeof(T), 4 * alignof(T)>::type Pack;  // expect: windows-build
  *(Pack*)to = *(const Pack*)from;
}
std::aligned_storage_t<64, 32> wide_buffer;  // expect: windows-build
std::aligned_storage_t<64, 8> narrow_buffer;
std::aligned_storage_t<64> default_buffer;

#if defined(_WIN32)
typedef long long Word;
#else
typedef long Word;
#endif

__global__ void poll(uint4* replies, double* sums, float* data, long* counts, int64_t* totals, size_t index) {
  move_pack(data, data + 4);
  const long2 halves = *reinterpret_cast<long2*>(replies);  // expect: windows-build
  const longlong2 whole = *reinterpret_cast<longlong2*>(replies);
  asm("add.s64 %0, %1, %1;" : "=l"(totals[0]) : "l"(halves.x));  // expect: windows-build
  asm("add.s64 %0, %1, %2;" : "=l"(totals[1]) : "l"(whole.x), "l"(index + 1));
  atomicAdd((unsigned long long*)counts, 1);  // expect: windows-build
  atomicAdd((unsigned long long*)totals, 1);
  totals[2] = *(long*)sums;  // expect: windows-build
  totals[3] = *(Word*)sums;
#if !defined(_WIN32)
  totals[4] = *(long*)sums;
#endif
}

template <class T>
__global__ void count(T* total) { atomicAdd((unsigned long long*)total, 1); }
template __global__ void count(int64_t*);

// Here long is meant as a 32-bit word.
__global__ void swap_halves(unsigned long* words, uint64_t* pairs) {
  words[0] = ((unsigned long*)pairs)[1];
  pairs[0] = *(uint64_t*)words;
}

struct __attribute__((packed)) Header { char tag; int size; };  // expect: windows-build
struct __align__(16) Portable { int size; };
