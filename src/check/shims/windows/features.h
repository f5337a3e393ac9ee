// The Windows views pair Linux's libstdc++ with mingw-w64's C library. This is what libstdc++ and the toolkit
// expect of glibc beyond it.
#pragma once

#define __GLIBC_PREREQ(major, minor) 1
#define __GNUC_PREREQ(major, minor) 0
#define __THROW
#define _LIBINTL_H

#if defined(__cplusplus)
extern "C" {
typedef struct __locale_struct* __locale_t;
__locale_t uselocale(__locale_t);
void* aligned_alloc(__SIZE_TYPE__, __SIZE_TYPE__);
int at_quick_exit(void (*)());
void quick_exit(int);
int timespec_get(struct timespec*, int);
enum { _ISupper, _ISlower, _ISalpha, _ISdigit, _ISxdigit, _ISspace, _ISprint, _ISblank, _IScntrl, _ISpunct };
}
#endif
