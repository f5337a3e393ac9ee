#pragma once

// Lets libstdc++'s headers sit on mingw-w64's C headers, by standing in for what they expect of glibc.

#include <stddef.h>

#define __GLIBC_PREREQ(major, minor) 0

using __locale_t = void*;

extern "C" {
void* aligned_alloc(size_t, size_t);
int at_quick_exit(void (*)());
void quick_exit(int);
}
