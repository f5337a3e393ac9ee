// These are keywords to MSVC, and mingw-w64's macros do not fit everywhere that the keywords do.
#include_next <_mingw.h>

#undef __forceinline
#undef __int8
#undef __int16
#undef __int32
#undef __int64
