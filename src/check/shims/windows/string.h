// Microsoft's takes the size from an array, as its other secure functions do.
#pragma once

#include_next <string.h>

#if defined(__cplusplus)
extern "C++" template <size_t size>
int strerror_s(char (&text)[size], int code);
#endif
