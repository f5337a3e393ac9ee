// C files do not see GCC's own headers, which would replace some of Clang's.
#pragma once

#if __has_include_next(<omp.h>)
#include_next <omp.h>
#else
typedef void* omp_lock_t;
typedef void* omp_nest_lock_t;
double omp_get_wtime(void);
#endif
