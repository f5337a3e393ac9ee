#include <stdlib.h>

#include "types.h"

static void* checked_malloc(size_t bytes) { return bytes > 0 ? malloc(bytes) : NULL; }
cplx* make_signal(int count) { return checked_malloc(count * sizeof(cplx)); }
float power(const cplx* z) { return real_part(*z) * z->re + z->im * z->im; }
float payload(char* message) { return ((packet*)(message + 4))->a; }  // stops packet: no multiple of 8

int main(void) {
  const twiddle one = {1, 0};
  transform(make_signal(8), &one);
  return 0;
}
