/* The struct of a header that both C and C++ include. */

#include <aligned/align.h>

#include <stddef.h>

typedef struct ALIGNED_AS(8) {
  float r, i;
} sample;

struct frame {
  char tag;
  sample first;
};

typedef char is_aligned_to_8[offsetof(struct frame, first) == 8 && sizeof(struct frame) == 16 ? 1 : -1];
