#include <shapes\Sample.h>
__global__ void clear(Sample* s) { s->re = 0; }
void start(Sample* s) { clear << <1, 1 >> > (s); }
