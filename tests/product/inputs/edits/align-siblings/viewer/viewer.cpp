#include <cstdlib>

#include "../types.h"

int main() {
  Pixel* image = new Pixel[64];
  Sample* after_header = (Sample*)((char*)malloc(64) + 4);  // stops Sample: no multiple of 8
  return image->r > after_header->a;
}
