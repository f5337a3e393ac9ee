// Microsoft's keywords and annotations, where mingw-w64 has another meaning for them or none.
#include_next <_mingw.h>

#undef __forceinline

#if !defined(_Scanf_format_string_impl_)
#define _Scanf_format_string_impl_
#define _Printf_format_string_impl_
#endif
