// Every container, string and stream reads this header, and Microsoft's lead to these.
#include <float.h>
#include <math.h>
#include <limits>
#include <new>

#include_next <bits/allocator.h>
