// Microsoft's defines min and max in C++ too, and mingw-w64's does not.
#include_next <windows.h>

#if !defined(NOMINMAX) && !defined(max)
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define min(a, b) (((a) < (b)) ? (a) : (b))
#endif
