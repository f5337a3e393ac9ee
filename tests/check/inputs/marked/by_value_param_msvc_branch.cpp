// Only MSVC's branch asks for the alignment, and only MSVC compiles the second function.
#if defined(__GNUC__) || defined(__clang__)
#define CACHE_LINE
#else
#define CACHE_LINE __declspec(align(128))
#endif
struct CACHE_LINE Counter { int hits; };
void record(Counter counter);  // expect: by-value-param

struct alignas(128) Block { char bytes[128]; };
#ifdef _WIN64
void flush(Block block);  // expect: by-value-param
#endif
#ifndef _MSC_VER
void elsewhere(Block block);
#endif
