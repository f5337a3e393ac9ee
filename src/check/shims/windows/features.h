// Linux's libstdc++ and the toolkit ask glibc about its version. The Windows views have mingw-w64's C
// library.
#pragma once
#define __GLIBC_PREREQ(major, minor) 1
#define __GNUC_PREREQ(major, minor) 0
